package prepare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
)

// The words by which a listing's columns are known, the surest first.
const (
	symbolWords = "symbol ticker symbols tickers constituents members permno isin instrument code stock security asset"
	sectorWords = "sector industry group"
	fromWords   = "from start begin added joined entry entered first since"
	toWords     = "to end ending thru through until removed left exit exited last"
	dateWords   = "date time day month asof snapshot"
)

// A listing is a table of facts about symbols.
type listing struct {
	*table.Table
	symbols         *table.Column
	path, dateOrder string
}

// readListing reads the columns named in asText as they are written, as it does symbols and sectors.
func readListing(ctx context.Context, path, dateOrder string, asText ...string) (*listing, error) {
	const texts = symbolWords + " " + sectorWords
	tables, err := table.Open(ctx, path, table.Options{
		DateOrder: dateOrder,
		Known:     func(name string) bool { return hasWord(name, texts+" "+fromWords+" "+toWords+" "+dateWords) },
		IsText: func(name string) bool {
			return hasWord(name, texts) && !hasWord(name, dateWords) || slices.Contains(asText, name)
		},
	})
	if err != nil {
		return nil, err
	}
	if len(tables) > 1 {
		return nil, fmt.Errorf("%s holds %d tables; unpack it, and give one", path, len(tables))
	}
	l := &listing{Table: tables[0], path: path, dateOrder: dateOrder}
	if l.symbols = l.text(symbolWords); l.symbols == nil {
		return nil, l.lacks("symbol")
	}
	return l, nil
}

// column returns the first column that suits among those with one of the words in their names.
func (l *listing) column(words string, suits func(*table.Column) bool) *table.Column {
	for word := range strings.FieldsSeq(words) {
		for _, c := range l.Columns {
			if hasWord(c.Name, word) && suits(c) {
				return c
			}
		}
	}
	return nil
}

func (l *listing) text(words string) *table.Column {
	if c := l.column(words, func(c *table.Column) bool { return c.AsText() != nil }); c != nil {
		return c.AsText()
	}
	return nil
}

func (l *listing) lacks(what string) error {
	names := make([]string, len(l.Columns))
	for i, c := range l.Columns {
		names[i] = table.Excerpt(c.Name)
	}
	return fmt.Errorf("%s has no column named %s; its columns are %s", l.Name, what, phrase.Within(names, 12))
}

func (l *listing) strangers(symbols []string) error {
	return fmt.Errorf("%s names none of the bars' symbols, such as %q; its nearest is %q. A price file without a symbol column takes its own name",
		l.Name, symbols[0], table.Excerpt(setting.Nearest(symbols[0], l.symbols.Words)))
}

func textAt(c *table.Column, row int) string { return strings.TrimSpace(c.Words[c.Codes[row]]) }

// A roster finds symbols however vendors spell them: BRK.B, brk-b, BRK/B.
type roster struct{ exact, loose map[string]int }

var separators = strings.NewReplacer("-", ".", "/", ".", "_", ".", " ", ".")

func loosely(symbol string) string { return separators.Replace(strings.ToUpper(symbol)) }

func rosterOf(symbols []string) roster {
	r := roster{map[string]int{}, map[string]int{}}
	for s, symbol := range slices.Backward(symbols) {
		r.exact[symbol], r.loose[loosely(symbol)] = s, s
	}
	return r
}

func (r roster) find(symbol string) (index int, found bool) {
	if index, found = r.exact[symbol]; !found {
		index, found = r.loose[loosely(symbol)]
	}
	return index, found
}
