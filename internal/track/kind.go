package track

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/assay/assay/stats"
)

// Kind is what a column's numbers are.
type Kind string

// The kinds.
const (
	Fractions Kind = "returns" // 0.01 is 1%
	Percent   Kind = "percent" // 1 is 1%
	Equity    Kind = "equity"  // the account's worth, in any unit
)

const flagHint = "--values returns (0.01 is 1%), --values percent or --values equity"

func (k Kind) note() string {
	return map[Kind]string{
		Fractions: "Returns, as fractions (0.01 is 1%).", Percent: "Returns, in percent.", Equity: "Equity curves.",
	}[k]
}

// Headings help only where the numbers leave the matter open.
var (
	namesEquity  = regexp.MustCompile(`(?i)equity|balance|wealth|capital|price|close|(^|[^a-z])(nav|value)($|[^a-z])`)
	namesReturns = regexp.MustCompile(`(?i)return|(^|[^a-z])rets?($|[^a-z])`)
	namesPercent = regexp.MustCompile(`(?i)%|percent`) // not pct, since pandas' pct_change gives fractions
)

// settle gives every column its kind: the one asked for, or else what the numbers show.
func settle(columns []*column, asked Kind) error {
	var open []*column
	witness := map[Kind]*column{}
	for _, c := range columns {
		var err error
		switch {
		case c.percentSigns && asked != Equity && (asked != "" || !c.drifts()):
			c.kind = Percent
			continue
		case asked != "":
			c.kind = asked
		default:
			if c.kind, err = c.guess(); err != nil {
				return fmt.Errorf("%s %w; if they are something else, say so with %s", c.name, err, flagHint)
			}
		}
		if c.kind == "" {
			open = append(open, c)
		} else if witness[c.kind] == nil {
			witness[c.kind] = c
		}
	}
	if a, b := witness[Fractions], witness[Percent]; a != nil && b != nil && !namesPercent.MatchString(b.heading) {
		return fmt.Errorf("%s looks like fractions and %s like percent; put them in one unit, and say which with --values returns or --values percent", a.name, b.name)
	}
	return follow(open, witness)
}

// follow gives the columns that are open the kind of the others, if those agree.
func follow(open []*column, witness map[Kind]*column) error {
	for _, c := range open {
		for kind := range witness {
			c.kind = kind
		}
		if low := slices.Min(c.values); c.kind == "" && low == 0 && slices.Max(c.values) == 0 {
			c.kind = Fractions
		} else if len(witness) != 1 || c.kind == Equity && low <= 0 {
			return fmt.Errorf("%s holds numbers from %.6g to %.6g, which could be read in more than one way; say what they are with %s",
				c.name, low, slices.Max(c.values), flagHint)
		}
	}
	return nil
}

// long is how many values it takes to show whether they drift.
const long = 20

// drifts reports whether the values wander, as a running total does and returns do not.
func (c *column) drifts() bool {
	return len(c.values) >= long && stats.Correlation(c.values[1:], c.values[:len(c.values)-1]) > 0.9
}

// guess returns the column's kind, or none if it could be of several.
func (c *column) guess() (Kind, error) {
	sizes := slices.DeleteFunc(slices.Clone(c.values), func(v float64) bool { return v == 0 })
	if len(sizes) == 0 {
		return "", nil
	}
	for i, v := range sizes {
		sizes[i] = math.Abs(v)
	}
	slices.Sort(sizes)
	usual, low := sizes[len(sizes)/2], slices.Min(c.values)
	switch {
	case c.drifts() && (low < 0 || c.values[0] == 0 || c.percentSigns || usual < 0.5 && namesReturns.MatchString(c.heading)):
		return "", fmt.Errorf("looks like a running total, from %.6g; add the starting capital (1, or 100 for percent) to make it an equity curve", c.values[0])
	case low >= 0 && c.values[0] > 0 && (usual > 0.05 || c.drifts()):
		return c.guessPositive(usual)
	}
	return c.guessUnit(usual, low)
}

// guessPositive tells an equity curve from returns that never lost.
func (c *column) guessPositive(usual float64) (Kind, error) {
	wanders, jumps := len(c.values) < long || stats.Correlation(c.values[1:], c.values[:len(c.values)-1]) > 0.4, false
	for i, v := range c.values[1:] {
		jumps = jumps || v > 2*c.values[i] || v > 0 && v < c.values[i]/2
	}
	switch {
	case !wanders && len(c.values) >= 3*long && math.Abs(usual-1) < 0.05 && slices.Min(c.values) < slices.Max(c.values):
		return "", fmt.Errorf("looks like growth factors, which hover about %.3g; subtract 1 to make them returns", usual)
	case namesEquity.MatchString(c.heading), usual > 20, c.drifts() && usual >= 0.5:
		return Equity, nil
	case namesPercent.MatchString(c.heading):
		return Percent, nil
	case !jumps && usual >= 0.5 && (!namesReturns.MatchString(c.heading) || c.values[0] == 1):
		return Equity, nil
	}
	return "", nil
}

// guessUnit tells fractions from percent, by how wild a year would be in fractions.
func (c *column) guessUnit(usual, low float64) (Kind, error) {
	const sdPerMedian = 1.48 // of a normal's size
	wildest, tamestPercent := 1.5, 4.0
	if len(c.values) < long { // a few bars can be wild ones
		wildest, tamestPercent = 4, 8
	}
	switch volatility := usual * sdPerMedian * math.Sqrt(c.calendar.BarsPerYear); {
	case namesPercent.MatchString(c.heading) && volatility > 0.5:
		return Percent, nil
	case low < -100 || volatility > 100*wildest*2:
		return "", fmt.Errorf("looks like profits in money, with a usual size of %.6g; divide them by the capital to make them returns", usual)
	case namesPercent.MatchString(c.heading):
		return "", nil
	case volatility <= wildest && low >= -1:
		return Fractions, nil
	case volatility > tamestPercent || low < -1 && volatility > 1:
		return Percent, nil
	}
	return "", nil
}
