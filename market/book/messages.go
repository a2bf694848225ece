package book

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market/load"
)

// takeMessages adds the times and halts of LOBSTER's messages, whose row i led to snapshot i.
func (s *sheet) takeMessages(ctx context.Context, f file, settings load.Settings) error {
	const seconds, kind, price, columns = 0, 1, 4, 6
	const haltKind, resumes = 7, 1
	settings.Table = ""
	o, shift := f.options(settings), 0
	if top := table.Peek(f.path, o); len(top.Names) > columns && top.Names[0] == "" { // pandas' row numbers
		shift = 1
	}
	o.Skip = func(column int, _ string) bool { return !slices.Contains([]int{seconds, kind, price}, column-shift) }
	t, err := f.open(ctx, o)
	switch {
	case err != nil:
		return err
	case len(t.Columns) < columns+shift:
		return fmt.Errorf("%s has %d columns, and LOBSTER's messages have 6: time, type, order, size, price and direction", t.Name, len(t.Columns))
	case t.Rows != s.Len():
		return fmt.Errorf("%s has %d rows and %s has %d, but each message has one snapshot; one file is cut short, or they are not a pair", s.name, s.Len(), t.Name, t.Rows)
	}
	kinds, prices := t.Columns[shift+kind], t.Columns[shift+price]
	if kinds.Kind != table.Number || prices.Kind != table.Number {
		return fmt.Errorf("%s: the second and fifth columns should be numbers, LOBSTER's type and price", t.Name)
	}
	if s.Times, err = timesOf(t, t.Columns[shift+seconds]); err != nil {
		return fmt.Errorf("%s: %w", t.Name, err)
	}
	s.halted = make([]bool, t.Rows)
	halted := false
	for row, k := range kinds.Numbers {
		if k == haltKind {
			halted = prices.Numbers[row] != resumes
		}
		s.halted[row] = halted || k == haltKind
	}
	return nil
}
