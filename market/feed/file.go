package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/atomicfile"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

// FileName returns a name for a symbol's file that is safe in any folder.
func FileName(symbol string, size Interval) string {
	name := strings.Map(func(r rune) rune {
		if alphanumeric(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, symbol)
	if size != Daily {
		name += "-" + size.String()
	}
	// Not hidden, not like a flag, and not a device on Windows.
	if name += ".csv"; name[0] == '.' || name[0] == '-' || !filepath.IsLocal(name) {
		return "_" + name
	}
	return name
}

// UpdateFile is [Update] for a file of standard bars, which need not exist yet:
// Parquet if its name says so, or else CSV. The file is replaced whole or not at all.
func UpdateFile(ctx context.Context, source Source, path string, r Request) (*Result, error) {
	format, write := "CSV", load.WriteCSV
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case extension == ".parquet":
		format, write = "Parquet", load.WriteParquet
	case extension != ".csv" && extension != ".txt" && table.IsData("bars"+extension):
		return nil, setting.Errorf("--output", "bars are written as .csv or .parquet, not as %s", extension)
	}
	before, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	} else if err == nil && before.IsDir() {
		err = setting.Errorf("--output", "%s is a folder; use --out for one", path)
	}
	if err != nil {
		return nil, err
	}
	var stored *market.Frame
	if before != nil && before.Size() > 0 {
		if stored, err = readStored(ctx, path, format); err != nil {
			return nil, fmt.Errorf("%s cannot be updated without loss: %w; fetch to another file, or make standard bars of it with `assay convert`", path, err)
		}
	}
	result, err := Update(ctx, source, stored, r)
	if err != nil || stored != nil && stored.Hash() == result.Frame.Hash() {
		return result, err
	}
	err = atomicfile.Write(path, func(w io.Writer) error {
		if err := write(w, result.Frame); err != nil {
			return err
		}
		if touched(path, before) {
			return errors.New("something else changed it during the download; run the command again")
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func touched(path string, before fs.FileInfo) bool {
	now, err := os.Stat(path)
	if before == nil || err != nil {
		return (before == nil) != (err != nil)
	}
	return now.Mode().IsRegular() && (!os.SameFile(before, now) || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime()))
}

// readStored reads standard bars exactly. Package load is for studies: it mends
// and drops what it must, and writing that back would lose it for good.
func readStored(ctx context.Context, path, format string) (*market.Frame, error) {
	tables, err := table.Open(ctx, path, table.Options{
		Known:  func(name string) bool { return strings.EqualFold(name, "time") || strings.EqualFold(name, "symbol") },
		IsText: func(name string) bool { return strings.EqualFold(name, "symbol") },
	})
	if err != nil {
		return nil, err
	}
	t := tables[0]
	if len(tables) > 1 || !strings.HasPrefix(t.Format, format) || strings.Contains(t.Format, "zip") {
		return nil, fmt.Errorf("it holds %s, not plain %s", t.Format, format)
	}
	if err := checkStandard(t); err != nil {
		return nil, err
	}
	times, stamp := timesOf(t.Columns[0])
	symbols := t.Columns[1]
	rowsOf := make([][]int, len(symbols.Words))
	for row, code := range symbols.Codes {
		if code < 0 || symbols.Words[code] == "" || t.Columns[0].Times[row] == table.NoTime {
			return nil, fmt.Errorf("%s lacks its time or symbol", t.Where(row))
		}
		rowsOf[code] = append(rowsOf[code], row)
	}
	var all []market.Series
	for code, rows := range rowsOf {
		if len(rows) == 0 {
			continue
		}
		slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
		s := market.Series{Symbol: symbols.Words[code], Times: pick(times, rows)}
		for _, c := range t.Columns[2:] {
			values := market.Missing(len(rows))
			if c.Kind == table.Number {
				values = pick(c.Numbers, rows)
			}
			s.Columns = append(s.Columns, market.Column{Name: c.Name, Values: values})
		}
		all = append(all, s)
	}
	slices.SortFunc(all, func(a, b market.Series) int { return cmp.Compare(a.Symbol, b.Symbol) })
	return market.New(stamp, all...)
}

// checkStandard returns why a frame could not hold all that a table does. It puts
// the standard names in lower case.
func checkStandard(t *table.Table) error {
	if len(t.Columns) < 3 || !strings.EqualFold(t.Columns[0].Name, "time") || !strings.EqualFold(t.Columns[1].Name, "symbol") {
		return errors.New("its first columns are not time and symbol")
	}
	if len(t.Warnings) > 0 {
		return errors.New(t.Warnings[0])
	}
	seen := map[string]bool{}
	for i, c := range t.Columns {
		lower := strings.ToLower(c.Name)
		if slices.Contains(market.Standard(), lower) {
			c.Name = lower
		}
		switch kinds := []table.Kind{table.Time, table.Text, table.Number}; {
		case c.Doubt != nil:
			return fmt.Errorf("column %s: %w", c.Name, c.Doubt)
		case c.Unread.Count > 0:
			return fmt.Errorf("%s has %q in column %s", t.Where(c.Unread.Row), c.Unread.Text, c.Name)
		case c.Kind != kinds[min(i, 2)] && (i < 2 || c.Kind != table.Empty) || c.Percent:
			return fmt.Errorf("column %s holds %s", c.Name, cmp.Or(c.Form, "nothing"))
		case seen[c.Name]:
			return fmt.Errorf("two columns are named %s", c.Name)
		case slices.Contains([]load.Role{load.RoleAdjusted, load.RoleDividend, load.RoleSplit}, load.Role(strings.ReplaceAll(lower, " ", "_"))):
			return fmt.Errorf("its column %s shows that the prices are not adjusted", c.Name)
		}
		seen[c.Name] = true
	}
	return nil
}

func timesOf(c *table.Column) ([]market.Time, market.Stamp) {
	times, stamp := make([]market.Time, len(c.Times)), market.Dates
	for i, t := range c.Times {
		if times[i] = market.Time(t); c.Offsets != nil {
			times[i] -= market.Time(c.Offsets[i]) * market.Time(time.Minute)
		}
		if times[i] != times[i].Midnight() {
			stamp = market.WallClock
		}
	}
	if c.Zoned {
		stamp = market.Instants
	}
	return times, stamp
}

func pick[T any](values []T, rows []int) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}
