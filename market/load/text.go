package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// The roles of a table of text.
const (
	RoleText   Role = "text"
	RoleVector Role = "vector"
)

// textNames are what a column of text is called, the likeliest first.
var textNames = strings.Fields("headline headlines title text news body content article filing summary description message tweet")

// Dispatch is one row of a table of text.
type Dispatch struct {
	Clock  market.Time // as it was written; midnight for a date alone
	Offset market.Time // east of UTC
	Symbol string      // empty if it names none
	Words  string
	Vector []float32
}

// Dispatches is a table of dated text, in the file's order. Unlike a [Table]'s, its times may repeat.
type Dispatches struct {
	Rows     []Dispatch
	Zoned    bool // the clock readings fix instants
	Source   Source
	Warnings []string
}

// Texts reads a table's times, symbols and words. column names the words, or is
// empty. Of the settings it heeds the date order and the decimal mark.
func Texts(ctx context.Context, path, column string, s Settings) (*Dispatches, error) {
	sh, k, err := openText(ctx, path, column, s)
	if err != nil {
		return nil, err
	}
	words, err := sh.findWords(column)
	if err != nil {
		return nil, err
	}
	return sh.dispatches(k, func(row int, d *Dispatch) (bool, error) {
		d.Words = words.Words[words.Codes[row]]
		return d.Words != "", nil
	})
}

func openText(ctx context.Context, path, column string, s Settings) (*sheet, keys, error) {
	s = Settings{DateOrder: s.DateOrder, Decimal: s.Decimal}
	options := s.tableOptions()
	known, isText := options.Known, options.IsText
	named := func(name string) bool {
		return slices.Contains(textNames, fold(name)) || column != "" && strings.EqualFold(name, column)
	}
	options.Known = func(name string) bool { return known(name) || named(name) }
	options.IsText = func(name string) bool { return isText(name) || named(name) }
	options.Lists = true
	t, err := only(table.Open(ctx, path, options))
	if err != nil {
		return nil, keys{}, err
	}
	s.Columns = map[string]string{string(RoleSymbol): ""} // a publisher or a topic must not pass for one
	sh := newSheet(t, s)
	if err := sh.dateByPublication(); err != nil {
		return nil, keys{}, err
	}
	k, err := sh.findKeys()
	if err != nil {
		if undated, ok := errors.AsType[*UndatedError](err); ok {
			err = fmt.Errorf("%w; give it a column named date that says when each item was published", undated.Cause)
		}
		return nil, k, err
	}
	if symbols := slices.DeleteFunc(sh.ranked(RoleSymbol), func(i int) bool { return sh.Columns[i].AsText() == nil }); len(symbols) > 0 {
		sh.assign(symbols[0], RoleSymbol)
		k.symbols = sh.Columns[symbols[0]].AsText()
	}
	return sh, k, nil
}

// findWords returns the column that is asked for, or named like text, or else the only one of sentences.
func (sh *sheet) findWords(asked string) (*table.Column, error) {
	var free, wordy []int
	for i, c := range sh.Columns {
		if sh.isFree(i) && c.Kind == table.Text {
			if free = append(free, i); slices.ContainsFunc(c.Words, func(text string) bool { return strings.Count(text, " ") >= 3 }) {
				wordy = append(wordy, i)
			}
		}
	}
	take := func(column int) (*table.Column, error) {
		sh.assign(column, RoleText)
		return sh.Columns[column], nil
	}
	wanted := textNames
	if asked != "" {
		wanted = []string{fold(asked)}
	}
	for _, name := range wanted {
		if at := slices.IndexFunc(free, func(i int) bool { return fold(sh.name(i)) == name }); at >= 0 {
			return take(free[at])
		}
	}
	switch {
	case asked != "":
		return nil, setting.Errorf("data.text_column", "%s has no column of text named %q; did you mean %q?", sh.Name, asked, setting.Nearest(asked, sh.names()))
	case len(wordy) == 1:
		return take(wordy[0])
	}
	return nil, sh.fault("none of %s is named headline or text; name the column of words with data.text_column", table.Listed(sh.names()))
}

// dispatches returns the dated rows that fill finds something in.
func (sh *sheet) dispatches(k keys, fill func(row int, d *Dispatch) (bool, error)) (*Dispatches, error) {
	all := &Dispatches{Zoned: k.times.Zoned}
	var empty tally
	for row, clock := range k.times.Times {
		if clock == table.NoTime {
			continue
		}
		d := Dispatch{Clock: market.Time(clock)}
		if k.times.Offsets != nil {
			d.Offset = market.Time(k.times.Offsets[row]) * minute
		}
		if k.symbols != nil {
			d.Symbol = strings.Trim(k.symbols.Words[k.symbols.Codes[row]], "[]")
		}
		switch found, err := fill(row, &d); {
		case err != nil:
			return nil, err
		case found:
			all.Rows = append(all.Rows, d)
		default:
			empty.add(func() string { return sh.Where(row) })
		}
	}
	if all.Rows == nil {
		return nil, sh.fault("every row is empty")
	}
	empty.report(&sh.warnings, "rows with nothing in them were skipped")
	all.Source, all.Warnings = sh.source, sh.fileWarnings()
	return all, nil
}
