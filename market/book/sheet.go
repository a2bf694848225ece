package book

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market/load"
)

// lobsterScale is what LOBSTER multiplies its prices by, and lobsterDummy the
// size of the price that it gives an empty level.
const lobsterScale, lobsterDummy = 10_000, 9_999_999_999

// A sheet is one file's snapshots as they were written, good and bad.
type sheet struct {
	Book
	name, symbol string
	depth        int // the levels that the file has
	where        func(row int) string
	halted       []bool // nil if trading never was
	foreign      []bool // rows of other symbols; nil if there are none
	warnings     []string
}

// readSheet reads a file of snapshots and, if it is one of a pair, its messages.
func readSheet(ctx context.Context, f file, s load.Settings, levels int, fits func(rows, levels int) error) (*sheet, error) {
	o := f.options(s)
	o.Expect = func(rows, columns int) error { return fits(rows, max(min(columns/int(roles), levels), 1)) }
	o.Skip = func(column int, name string) bool {
		if p, ok := placeOf(name); ok {
			return p.level > levels
		}
		return name == "" && column >= levels*int(roles) || name != "" && !isTime(name) && !isSymbol(name) && column > 0
	}
	t, err := f.open(ctx, o)
	if err != nil {
		return nil, err
	}
	if !t.Headed && len(t.Columns) > int(roles) && len(unpadded(table.Peek(f.path, o).First)) == len(t.Columns)-1 {
		t.Columns = t.Columns[:len(t.Columns)-1]
	}
	one := &sheet{name: t.Name, where: t.Where, warnings: t.Warnings}
	messages, paired := f.partner()
	lobster := !t.Headed || paired || f.isNamedByLobster()
	if err = one.takeLevels(t, levels, lobster); err == nil {
		err = cmp.Or(one.takeSymbol(t, s.Symbols), one.takeTimes(t))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", t.Name, err)
	case paired:
		err = one.takeMessages(ctx, messages, s)
	case lobster && one.Times == nil:
		one.warnings = append(one.warnings, "its message file is not beside it, so times and halts are unknown")
	}
	if m := lobsterDay.FindStringSubmatch(f.name()); m != nil {
		one.symbol = cmp.Or(one.symbol, m[1])
		one.date(m[2])
	}
	return one, err
}

// ladderOf returns each level's columns, by their names or else in LOBSTER's order.
func ladderOf(t *table.Table) (ladder [][roles]*table.Column, err error) {
	if !t.Headed {
		if len(t.Columns)%int(roles) != 0 {
			return nil, fmt.Errorf("there is no header, and its %d columns are not LOBSTER's four for each level; name them bid_price_1, bid_size_1, ask_price_1, ask_size_1 and so on", len(t.Columns))
		}
		for level := range slices.Chunk(t.Columns, int(roles)) {
			ladder = append(ladder, [roles]*table.Column(level))
		}
		return ladder, nil
	}
	found, first := map[place]*table.Column{}, 1
	quoted := slices.ContainsFunc(t.Columns, func(c *table.Column) bool { return isPlace(c.Name) && !isTraded(c.Name) })
	for _, c := range t.Columns {
		if quoted && isTraded(c.Name) {
			continue
		}
		if p, ok := placeOf(c.Name); ok && found[p] != nil {
			return nil, fmt.Errorf("%q and %q could both be the %s of level %d; remove or rename one", found[p].Name, c.Name, p.role, p.level)
		} else if ok {
			found[p], first = c, min(first, p.level)
		}
	}
	for level := first; len(ladder) == 0 || len(found) > len(ladder)*int(roles); level++ {
		var columns [roles]*table.Column
		for r := range roles {
			if columns[r] = found[place{r, level}]; columns[r] == nil {
				return nil, fmt.Errorf("no column is the %s of level %d; name one %s_%[2]d", r, level, strings.ReplaceAll(r.String(), " ", "_"))
			}
		}
		ladder = append(ladder, columns)
	}
	return ladder, nil
}

func (s *sheet) takeLevels(t *table.Table, most int, lobster bool) error {
	ladder, err := ladderOf(t)
	if err != nil {
		return err
	}
	s.depth = len(ladder)
	for level, columns := range ladder[:min(most, s.depth)] {
		var values [roles][]float64
		for _, r := range []role{askSize, bidSize, askPrice, bidPrice} {
			if values[r], err = s.numbers(columns[r], t.Rows, values[r.size()]); err != nil {
				return fmt.Errorf("the %s of level %d: %w", r, level+1, err)
			}
		}
		s.Asks = append(s.Asks, newLevel(values[askPrice], values[askSize], lobster))
		s.Bids = append(s.Bids, newLevel(values[bidPrice], values[bidSize], lobster))
	}
	return nil
}

// numbers takes the values out of a column, which may have none. Given the
// sizes of some prices, it lets any dummy stand where there is no size.
func (s *sheet) numbers(c *table.Column, rows int, sizes []float64) ([]float64, error) {
	switch {
	case c.Doubt != nil:
		return nil, c.Doubt
	case c.Unread.Count > 0:
		return nil, fmt.Errorf("%q on %s is not a number", c.Unread.Text, s.where(c.Unread.Row))
	case c.Kind == table.Empty:
		return make([]float64, rows), nil
	case c.Kind != table.Number:
		return nil, fmt.Errorf("it holds %s, not numbers", c.Form)
	}
	values := c.Numbers
	c.Numbers = nil
	for row, v := range values {
		if (v > 1e15 || v < 1e-15 && v != 0 && v != -lobsterDummy) && (sizes == nil || sizes[row] > 0) {
			return nil, fmt.Errorf("%g on %s is out of range; leave an empty level blank, or 0", v, s.where(row))
		}
	}
	return values, nil
}

// newLevel takes over the prices.
func newLevel(prices, sizes []float64, lobster bool) Level {
	l := Level{prices, make([]float32, len(sizes))}
	for i, price := range prices {
		if size := float32(sizes[i]); !(price > 0 && size > 0) || price == lobsterDummy {
			prices[i] = math.NaN()
		} else if l.Size[i] = size; lobster {
			prices[i] /= lobsterScale
		}
	}
	return l
}

// takeSymbol finds whose book this is, and marks the rows of any others.
func (s *sheet) takeSymbol(t *table.Table, wanted []string) error {
	at := slices.IndexFunc(t.Columns, func(c *table.Column) bool { return isSymbol(c.Name) && c.Kind == table.Text })
	if at < 0 {
		return nil
	}
	c := t.Columns[at]
	chosen := slices.DeleteFunc(slices.Clone(c.Words), func(word string) bool {
		return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(symbol string) bool { return strings.EqualFold(symbol, word) })
	})
	if len(chosen) != 1 {
		return fmt.Errorf("a book is one symbol's; set data.symbols to one of %s", table.Excerpt(strings.Join(c.Words, ", ")))
	}
	if s.symbol = chosen[0]; len(c.Words) > 1 {
		s.foreign = make([]bool, t.Rows)
		for row, code := range c.Codes {
			s.foreign[row] = c.Words[code] != s.symbol
		}
	}
	return nil
}
