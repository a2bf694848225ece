package load

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/market"
)

// rounding is the relative error that vendors' single-precision prices carry.
const rounding = 1e-6

func isPrice(v float64) bool { return v > 0 && v <= math.MaxFloat64 }

func within(v, low, high float64) bool { return low <= v && v <= high }

// scan counts the cells for which a test holds. It tests several symbols at once.
func (p *part) scan(test func(cell int) bool) (all tally) {
	tallies := make([]tally, len(p.Symbols))
	parallel.Each(len(tallies), func(s int) {
		for cell, end := p.Span(s); cell < end; cell++ {
			if test(cell) {
				tallies[s].add(func() string { return placeOf(p.Symbols[s], p.Stamp, p.time(cell)) })
			}
		}
	})
	for _, t := range tallies {
		all.include(t)
	}
	return all
}

// repair drops or mends impossible bars, and refuses data that is mostly so.
func (p *part) repair(w *warnings) error {
	if err := p.dropPriceless(w); err != nil {
		return err
	}
	blanked := make([]warnings, len(p.Columns))
	parallel.Each(len(blanked), func(i int) { p.blankImpossible(p.Columns[i], &blanked[i]) })
	*w = append(*w, slices.Concat(blanked...)...)
	p.Columns = slices.DeleteFunc(p.Columns, func(c market.Column) bool {
		return slices.Contains(barRoles, Role(c.Name)) && !slices.ContainsFunc(c.Values, isPositive)
	})
	return p.widenRanges(w)
}

// widenRanges makes each bar's high and low enclose its other prices.
func (p *part) widenRanges(w *warnings) error {
	highs, lows := p.column(RoleHigh), p.column(RoleLow)
	if highs == nil && lows == nil {
		return nil
	}
	opens, closes := p.column(RoleOpen), p.column(RoleClose)
	whole := opens != nil && highs != nil && lows != nil
	widened := p.scan(func(cell int) bool {
		if whole && within(opens[cell], lows[cell], highs[cell]) && within(closes[cell], lows[cell], highs[cell]) {
			return false
		}
		top, bottom := closes[cell], closes[cell]
		for _, prices := range [...][]float64{opens, highs, lows} {
			if prices != nil && prices[cell] > top {
				top = prices[cell]
			} else if prices != nil && prices[cell] < bottom {
				bottom = prices[cell]
			}
		}
		beyondRounding := false
		if highs != nil && highs[cell] < top {
			beyondRounding, highs[cell] = highs[cell] < top*(1-rounding), top
		}
		if lows != nil && lows[cell] > bottom {
			beyondRounding, lows[cell] = beyondRounding || lows[cell] > bottom*(1+rounding), bottom
		}
		return beyondRounding
	})
	if widened.count > 3 && widened.count*2 > len(closes) {
		return fmt.Errorf("in %d of %d bars, such as %s, the open or close is outside the high and low; "+
			"the columns are mixed up, or only some are adjusted; choose them with data.columns", widened.count, len(closes), widened.first)
	}
	widened.report(w, "where the open or close lay outside the high and low, the range was widened")
	return nil
}

func (p *part) dropPriceless(w *warnings) error {
	closes := p.column(RoleClose)
	if !slices.ContainsFunc(closes, func(v float64) bool { return !isPrice(v) }) {
		return nil
	}
	missing := p.scan(func(cell int) bool { return math.IsNaN(closes[cell]) })
	impossible := p.scan(func(cell int) bool { return !isPrice(closes[cell]) && !math.IsNaN(closes[cell]) })
	if negative := p.scan(func(cell int) bool { return closes[cell] < 0 }); negative.count > 1 && negative.count*5 > len(closes)-missing.count {
		return fmt.Errorf("%d of the closes, such as that of %s, are below zero; these look like returns or a spread, and prices are needed",
			negative.count, negative.first)
	}
	missing.report(w, "rows without a close were skipped")
	impossible.report(w, "bars whose close is zero, negative or infinite were dropped")
	if p.keep(isPrice); p.Cells() == 0 {
		return errors.New("no row has a close above zero")
	}
	return nil
}

// blankImpossible marks as missing the values that a column cannot hold.
func (p *part) blankImpossible(c market.Column, w *warnings) {
	least, what := -math.MaxFloat64, "infinite"
	switch Role(c.Name) {
	case RoleClose:
		return
	case RoleOpen, RoleHigh, RoleLow, RoleAdjusted:
		least, what = math.SmallestNonzeroFloat64, "zero, negative or infinite"
	case RoleVolume, RoleDividend, RoleSplit:
		least, what = 0, "negative or infinite"
	}
	impossible := func(v float64) bool { return v < least || v > math.MaxFloat64 }
	if !slices.ContainsFunc(c.Values, impossible) {
		return
	}
	p.scan(func(cell int) bool {
		if !impossible(c.Values[cell]) {
			return false
		}
		c.Values[cell] = math.NaN()
		return true
	}).report(w, fmt.Sprintf("where %s is %s, it counts as missing", c.Name, what))
}
