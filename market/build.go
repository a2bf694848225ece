package market

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Series is one symbol's bars, oldest first: the plain way to build a [Frame].
type Series struct {
	Symbol  string
	Times   []Time
	Columns []Column // one value for each time
}

// New builds a frame from copies of the series. A column that only some of
// them have is missing for the others.
func New(stamp Stamp, series ...Series) (*Frame, error) {
	f := &Frame{Stamp: stamp, Starts: []int{0}}
	for _, s := range series {
		f.Symbols = append(f.Symbols, s.Symbol)
		f.Times = append(f.Times, s.Times...)
		f.Starts = append(f.Starts, len(f.Times))
	}
	f.Bars = make([]int32, 0, len(f.Times))
	slices.Sort(f.Times)
	f.Times = slices.Clone(slices.Compact(f.Times))
	for i, s := range series {
		for _, t := range s.Times {
			f.Bars = append(f.Bars, int32(f.BarFrom(t)))
		}
		for _, c := range s.Columns {
			if len(c.Values) != len(s.Times) {
				return nil, fmt.Errorf("%s has %d times but %d values of %s", s.Symbol, len(s.Times), len(c.Values), c.Name)
			}
			if f.columnIndex(c.Name) < 0 {
				f.Columns = append(f.Columns, Column{c.Name, Missing(cap(f.Bars))})
			}
			copy(f.Column(c.Name)[f.Starts[i]:], c.Values)
		}
	}
	if err := f.Validate(); err != nil {
		return nil, err
	}
	return f, nil
}

// Missing returns n missing values.
func Missing(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

// Validate reports the first way in which f breaks the rules of this package.
func (f *Frame) Validate() error {
	if f.Cells() == 0 {
		return errors.New("there are no bars")
	}
	if len(f.Starts) != len(f.Symbols)+1 || f.Starts[0] != 0 || f.Starts[len(f.Symbols)] != f.Cells() ||
		!slices.IsSorted(f.Starts) || !slices.IsSorted(f.Times) {
		return errors.New("the frame's symbols, starts and times do not agree; build it with market.New")
	}
	for _, c := range f.Columns {
		if len(c.Values) != f.Cells() {
			return fmt.Errorf("column %s has %d values for %d cells", c.Name, len(c.Values), f.Cells())
		}
	}
	if f.Column(Close) == nil {
		return errors.New("the bars have no close column")
	}
	seen := make(map[string]bool, len(f.Symbols))
	for s, name := range f.Symbols {
		if seen[name] {
			return fmt.Errorf("symbol %s appears twice", name)
		}
		seen[name] = true
		if err := f.validateSymbol(s); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return f.Text.validate()
}

func (f *Frame) validateSymbol(s int) error {
	first, end := f.Span(s)
	if first == end {
		return errors.New("there are no bars")
	}
	closes := f.Column(Close)
	for c := first; c < end; c++ {
		bar := int(f.Bars[c])
		switch {
		case bar < 0 || bar >= len(f.Times):
			return fmt.Errorf("cell %d has no time", c)
		case c > first && f.Bars[c] <= f.Bars[c-1]:
			return fmt.Errorf("the bar of %s is repeated or out of order; give bars oldest first", f.When(bar))
		case !(closes[c] > 0) || math.IsInf(closes[c], 0):
			return fmt.Errorf("the close of %s is %v; prices must be above zero", f.When(bar), closes[c])
		}
	}
	return nil
}
