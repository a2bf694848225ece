package screen

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/expr"
	"github.com/assay/assay/internal/setting"
)

// settleUnits turns the percents in every column in use into fractions.
func (t *stockTable) settleUnits(s Settings) error {
	for _, name := range slices.Concat(s.Percents, s.Fractions) {
		if t.find(plainName(name)) == nil {
			return &expr.MissingColumnError{Expression: "screen.percents or screen.fractions", Column: name, Columns: t.names()}
		}
	}
	for _, c := range t.columns {
		if c.kind == number && c.sized {
			if err := t.settleUnit(c, s); err != nil {
				return err
			}
		}
	}
	return nil
}

func hasPercentSign(text string) bool { return strings.ContainsAny(text, "%％") }

func (t *stockTable) settleUnit(c *column, s Settings) (err error) {
	signed, bare := slices.ContainsFunc(c.cells, hasPercentSign), c.bareSizes()
	inPercent := false
	switch {
	case lists(s.Fractions, c.name):
	case lists(s.Percents, c.name):
		inPercent = true
	case signed || c.asPercent:
		if inPercent, err = t.inferUnit(c, bare); err != nil {
			return err
		}
	default:
		t.warnOfScale(c, bare)
	}
	for _, limit := range c.limits {
		if (signed || inPercent) && math.Abs(limit) >= 1 {
			return setting.Errorf("screen.criteria", "%s holds percents, where %v would mean %v%%; write %[2]v%% if that is meant", c.heading, limit, 100*limit)
		}
	}
	for stock, cell := range c.cells {
		if inPercent || hasPercentSign(cell) {
			c.values[stock] = expr.FromPercent(c.values[stock])
		}
	}
	return nil
}

// sizes describes the numbers, other than 0, that have no % sign.
type sizes struct {
	small, large int // under 1 in size, and not
	largest      float64
	stock        int // whose the largest is
}

func (c *column) bareSizes() (s sizes) {
	for stock, value := range c.values {
		size := math.Abs(value)
		if math.IsNaN(size) || size == 0 || hasPercentSign(c.cells[stock]) {
			continue
		}
		if size < 1 {
			s.small++
		} else {
			s.large++
		}
		if size > s.largest {
			s.largest, s.stock = size, stock
		}
	}
	return s
}

// As fractions, these would all be 100% or more.
func (s sizes) lookLikePercents() bool { return s.small == 0 && s.largest >= 2 }

// inferUnit decides whether the bare numbers in a column of rates are percents.
func (t *stockTable) inferUnit(c *column, bare sizes) (inPercent bool, err error) {
	const largestFraction = 5 // a few stocks do grow by some hundred percent
	example, headed := c.cells[bare.stock], hasPercentSign(c.heading)
	switch {
	case bare.largest == 0, bare.large == 0 && !headed:
		return false, nil
	case bare.large > 0 && headed:
		return true, nil
	case bare.lookLikePercents():
		t.warn("%s was read as percents: %s is %[2]s%%; to confirm, list it in screen.percents, or else in screen.fractions", c.heading, example)
		return true, nil
	case !headed && bare.small > bare.large && bare.largest < largestFraction:
		t.warn("%s was read as fractions: %s is %.6g%%; to confirm, list it in screen.fractions, or else in screen.percents", c.heading, example, 100*c.values[bare.stock])
		return false, nil
	}
	key := func(name string) string { return fmt.Sprintf("--set screen.%s=%s", name, c.name) }
	return false, c.fault(bare.stock, "which could be %s%% or %.6g%%; write %% signs, or add %s for the first or %s for the second",
		example, 100*c.values[bare.stock], key("percents"), key("fractions"))
}

// warnOfScale notices a limit that seems to be in another unit than its column.
func (t *stockTable) warnOfScale(c *column, bare sizes) {
	for _, limit := range c.limits {
		if size := math.Abs(limit); size < 1 && bare.lookLikePercents() || size >= 2 && bare.small > 0 && bare.large == 0 {
			t.warn("%s has values such as %s and is compared with %v; if it is a rate, write the limit with a %% sign", c.heading, c.cells[bare.stock], limit)
		}
	}
}
