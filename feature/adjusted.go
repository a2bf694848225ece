package feature

import (
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

// TradedCloseAdvice says how to come by a raw close that the bars lack.
const TradedCloseAdvice = "Only a file that says what was adjusted tells the close as it was traded, and those of `fetch` and plain `convert` do not: " +
	"give the vendor's own file, what `convert --raw` makes of it, or a column named raw_close"

// AgainstAdjusted returns the first expression in use that sets one of the user's
// columns against the level of a price that may be adjusted, as eps / close does, or
// "" if none does. Such a feature changes when a later split rescales the prices.
func AgainstAdjusted(s Settings, f *market.Frame) string {
	if slices.Equal(f.Column(market.RawClose), f.Column(market.Close)) {
		return ""
	}
	followsPrice := func(name string) bool {
		declared := slices.ContainsFunc(s.Adjusted, func(listed string) bool { return strings.EqualFold(listed, name) })
		return declared || load.IsDistance(name) || isLevel(f, name)
	}
	isPrice := func(name string) bool { return name != market.Volume && slices.Contains(market.Standard(), name) }
	isFigure := func(name string) bool {
		return !slices.Contains(slices.Concat(market.Standard(), market.Descriptive()), name) && !followsPrice(name)
	}
	for _, entry := range s.Use {
		set, err := Compile([]string{entry}, f)
		if err != nil || presetNamed(entry) != nil || !slices.ContainsFunc(set.Columns(), isPrice) || !slices.ContainsFunc(set.Columns(), isFigure) {
			continue
		}
		before, after := set.Matrix(f), set.Matrix(splitLater(f, set.Columns(), followsPrice))
		for i, x := range before {
			if math.Abs(float64(x-after[i])) > 1e-4*math.Abs(float64(x))+1e-9 {
				return set.names[i%len(set.names)]
			}
		}
	}
	return ""
}

// isLevel reports whether a column is mostly about the size of the close, as a
// VWAP or an average is. Those are adjusted with their bar.
func isLevel(f *market.Frame, name string) bool {
	const most = 1.6
	closes, lead := f.Column(market.Close), 0
	for cell, v := range f.Column(name) {
		if ratio := v / closes[cell]; ratio > 1/most && ratio < most {
			lead++
		} else if v != 0 && !math.IsNaN(v) {
			lead--
		}
	}
	return lead > 0 && name != market.RawClose
}

// splitLater returns f with some columns as they would stand had every symbol split
// after its last bar. Neighbours split by different ratios, so that ranks move too.
func splitLater(f *market.Frame, columns []string, followsPrice func(string) bool) *market.Frame {
	var changed []market.Column
	for _, name := range columns {
		power := -1
		if name == market.Volume {
			power = 1
		} else if !slices.Contains(market.Standard(), name) && !followsPrice(name) {
			continue
		}
		values := slices.Clone(f.Column(name))
		for symbol := range f.Symbols {
			for cell, end := f.Span(symbol); cell < end; cell++ {
				values[cell] = math.Ldexp(values[cell], power*(1+symbol%3))
			}
		}
		changed = append(changed, market.Column{Name: name, Values: values})
	}
	return f.With(changed...)
}
