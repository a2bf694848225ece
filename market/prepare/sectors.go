package prepare

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// addSectors gives every cell its symbol's sector. Those that the table lacks share the code 0.
func (d *Data) addSectors(ctx context.Context, s Settings) error {
	l, err := readListing(ctx, s.Sectors, s.DateOrder)
	if err != nil {
		return err
	}
	f := d.Frame
	sectors, err := l.sectorsOf(f.Symbols)
	if err != nil {
		return err
	}
	codes, names := make([]float64, f.Cells()), map[float64]string{}
	var unknown []string
	for symbol, name := range sectors {
		if name == "" {
			unknown = append(unknown, f.Symbols[symbol])
			continue
		}
		code := sectorCode(name)
		if other, taken := names[code]; !taken {
			names[code] = name
		} else if !strings.EqualFold(other, name) {
			return fmt.Errorf("the sectors %q and %q happen to get the same code; rename one", table.Excerpt(other), table.Excerpt(name))
		}
		for cell, end := f.Span(symbol); cell < end; cell++ {
			codes[cell] = code
		}
	}
	if len(names) == 0 {
		return l.strangers(f.Symbols)
	}
	d.Frame = f.With(market.Column{Name: market.Sector, Values: codes})
	d.Frame.SectorNames = names
	d.described = append(d.described, fmt.Sprintf("sectors from %s (%d)", filepath.Base(s.Sectors), len(names)))
	if len(unknown) > 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s gives no sector for %s; they count as one sector of their own.", filepath.Base(s.Sectors), phrase.Within(unknown, 6)))
	}
	return nil
}

func (l *listing) sectorsOf(symbols []string) ([]string, error) {
	column := l.text(sectorWords)
	if column == nil {
		return nil, l.lacks("sector")
	}
	sectors, roster := make([]string, len(symbols)), rosterOf(symbols)
	for row := range l.Rows {
		name := strings.Join(strings.Fields(textAt(column, row)), " ")
		s, found := roster.find(textAt(l.symbols, row))
		if !found || name == "" {
			continue
		}
		if sectors[s] != "" && !strings.EqualFold(sectors[s], name) {
			return nil, fmt.Errorf("%s: %s puts %s in %q, and an earlier row in %q; give each symbol one sector",
				l.Name, l.Where(row), symbols[s], table.Excerpt(name), table.Excerpt(sectors[s]))
		}
		sectors[s] = name
	}
	return sectors, nil
}

// sectorCode depends on the name alone, so a saved model reads any table alike.
// It lies from 1 to 2²⁴, where a float32 is exact.
func sectorCode(name string) float64 {
	sum := sha256.Sum256([]byte(strings.ToLower(name)))
	return float64(binary.BigEndian.Uint32(sum[:])>>8 + 1)
}
