package screen

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
)

// Input past these limits is refused.
const (
	maxFileSize = 64 << 20
	maxStocks   = 200_000
)

// Source is the tables to screen. Several are joined by symbol.
type Source struct {
	Files   []string
	Symbol  string // the column of symbols, if it has no usual name
	Table   string // which sheet or database table
	Decimal string // "." or ",", where a file leaves it open
}

// A sheet is one table. People mix "no" with 2.1%, and 18% with
// 0.18, so both the text of each cell and the reader's numbers are needed.
type sheet struct {
	text    *table.Table
	numbers []*table.Column
	rows    map[int]int // the row of text for each stock that it has
}

// stockTable is the sheets joined, with a row for every stock in any of them.
type stockTable struct {
	symbols  []string
	columns  []*column
	words    map[string]float64 // the code of each text, alike in all columns
	warnings []string
}

func (t *stockTable) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(t.warnings, text) {
		t.warnings = append(t.warnings, text)
	}
}

// plainName spells a heading as an expression can: "Sales Growth (%)" is sales_growth.
func plainName(heading string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) }), "_")
}

func read(ctx context.Context, source Source, criteria []Criterion) (*stockTable, error) {
	if len(source.Files) == 0 {
		return nil, setting.Errorf("data.files", "name a table of stocks")
	}
	symbolNames := []string{"symbol", "ticker", "ticker_symbol", "stock", "code", "company", "name"}
	if source.Symbol != "" {
		symbolNames = []string{plainName(source.Symbol)}
	}
	mentioned := "_label_" + strings.Join(symbolNames, "_") + "_"
	for _, c := range criteria {
		mentioned += plainName(c.When) + "_"
	}
	options := table.Options{Table: source.Table, Decimal: source.Decimal, AllText: true, Known: func(heading string) bool {
		name := plainName(heading)
		_, rated := rating(name) // a criterion names these too, but they are cells
		_, answers := answers[name]
		return strings.ContainsFunc(name, unicode.IsLetter) && !rated && !answers && strings.Contains(mentioned, "_"+name+"_")
	}}
	t, stockOf := &stockTable{words: map[string]float64{}}, map[string]int{}
	var sheets []*sheet
	for _, path := range source.Files {
		more, err := open(ctx, path, options)
		if err != nil {
			return nil, table.Advise(err)
		}
		sheets = append(sheets, more...)
	}
	for _, s := range sheets {
		if err := t.join(s, symbolNames, stockOf, len(sheets) > 1); err != nil {
			return nil, fmt.Errorf("%s: %w", s.text.Name, err)
		}
	}
	for _, s := range sheets {
		if absent := len(t.symbols) - len(s.rows); absent > 0 {
			t.warn("%s lacks %d of the %d stocks; its columns count as missing for them", s.text.Name, absent, len(t.symbols))
		}
	}
	return t, nil
}

func open(ctx context.Context, path string, o table.Options) ([]*sheet, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxFileSize {
		return nil, fmt.Errorf("%s is over the limit of %d MiB for a table of stocks; keep only the columns in use", path, maxFileSize>>20)
	}
	tables, err := table.Read(ctx, path, bytes.NewReader(content), o)
	if err != nil {
		return nil, err
	}
	sheets := make([]*sheet, len(tables))
	for i, t := range tables {
		sheets[i] = &sheet{text: t, numbers: t.Numbers(o), rows: map[int]int{}}
	}
	return sheets, nil
}

// Vendors write a share class as BRK.B, BRK-B or BRK/B.
var shareClass = strings.NewReplacer("-", ".", "/", ".")

// join adds a sheet's stocks and columns.
func (t *stockTable) join(s *sheet, symbolNames []string, stockOf map[string]int, several bool) error {
	symbols, err := s.symbols(symbolNames)
	if err != nil {
		return err
	}
	for _, warning := range s.text.Warnings {
		t.warn("%s: %s", s.text.Name, warning)
	}
	for row := range s.text.Rows {
		symbol := cell(symbols, row)
		if s.isRemark(row, symbol) {
			t.warn("%s: %s is no stock, and was skipped", s.text.Name, s.text.Where(row))
			continue
		} else if symbol == "" {
			return fmt.Errorf("%s has no symbol; give it one, or delete it", s.text.Where(row))
		}
		key := shareClass.Replace(strings.ToUpper(symbol))
		stock, known := stockOf[key]
		if earlier, twice := s.rows[stock]; known && twice {
			if several {
				return fmt.Errorf("%s is on %s and %s, so the tables cannot be joined; keep one", symbol, s.text.Where(earlier), s.text.Where(row))
			}
			t.warn("%s: symbols that come again count as separate stocks", s.text.Name)
			known = false
		}
		if !known {
			stock, t.symbols = len(t.symbols), append(t.symbols, symbol)
		}
		if stockOf[key], s.rows[stock] = stock, row; len(t.symbols) > maxStocks {
			return fmt.Errorf("there are more than %d stocks, which is the limit; split the table", maxStocks)
		}
	}
	if len(s.rows) == 0 {
		return errors.New("there are no stocks under the header")
	}
	for i, c := range s.text.Columns {
		if name := plainName(c.Name); name != "" && (c != symbols || t.find(name) == nil) {
			t.columns = append(t.columns, &column{name: name, heading: c.Name, sheet: s, index: i, symbols: c == symbols})
		}
	}
	return nil
}

// symbols returns the column that has the best of the names.
func (s *sheet) symbols(names []string) (*table.Column, error) {
	for _, name := range names {
		for _, c := range s.text.Columns {
			if plainName(c.Name) != name {
				continue
			}
			if n := len(c.Labels); n > 0 && c.Labels[n-1] != "" && c.Labels[n-1] != c.Name {
				return nil, fmt.Errorf("the row of %q has text where the others have numbers; correct it, or delete it if it is a second header", table.Excerpt(c.Labels[n-1]))
			}
			return c, nil
		}
	}
	return nil, fmt.Errorf("no column is named %s; give the table a header, or name its column of symbols in data.columns.symbol", names[0])
}

func cell(c *table.Column, row int) string { return c.Words[c.Codes[row]] }

var summaries = []string{"total", "totals", "grand total", "average", "mean", "median"}

// isRemark tells a note or a row of totals from a stock.
func (s *sheet) isRemark(row int, symbol string) bool {
	count := 0
	for _, c := range s.text.Columns {
		if cell(c, row) != "" {
			count++
		}
	}
	return count <= 1 && (symbol == "" || strings.Contains(symbol, " ")) || slices.Contains(summaries, strings.TrimSuffix(fold(symbol), ":"))
}

// find returns the columns that a name could mean.
func (t *stockTable) find(name string) []*column {
	var exact, alike []*column
	for _, c := range t.columns {
		if strings.ToLower(c.heading) == name {
			exact = append(exact, c)
		} else if c.name == name {
			alike = append(alike, c)
		}
	}
	if exact != nil {
		return exact
	}
	return alike
}

func (t *stockTable) names() (names []string) {
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	return names
}

// spellings lists every way in which an expression may name a column.
func (t *stockTable) spellings() []string {
	names := t.names()
	for _, c := range t.columns {
		names = append(names, strings.ToLower(c.heading))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
