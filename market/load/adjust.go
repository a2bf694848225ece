package load

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// A history is one symbol's bars, which adjusting changes in place. A column
// that the frame lacks is nil.
type history struct {
	frame  *market.Frame
	symbol string
	bars   []int32

	open, high, low, close, volume []float64
	adjusted, dividend, split      []float64
}

func historyOf(f *market.Frame, symbol int) *history {
	first, end := f.Span(symbol)
	column := func(role Role) []float64 {
		if values := f.Column(string(role)); values != nil {
			return values[first:end]
		}
		return nil
	}
	return &history{
		frame: f, symbol: f.Symbols[symbol], bars: f.Bars[first:end],
		open: column(RoleOpen), high: column(RoleHigh), low: column(RoleLow), close: column(RoleClose), volume: column(RoleVolume),
		adjusted: column(RoleAdjusted), dividend: column(RoleDividend), split: column(RoleSplit),
	}
}

func (h *history) time(i int) market.Time { return h.frame.Times[h.bars[i]] }

func (h *history) place(i int) string { return placeOf(h.symbol, h.frame.Stamp, h.time(i)) }

// An adjuster adjusts a symbol, and keeps count of what it met.
type adjuster struct {
	settings Settings
	declared []declaredSplit
	suspects []Suspect

	filled, included, needless, hidden tally
}

// adjusted applies adjusted closes, splits and dividends, and looks for undeclared splits.
func (b *rawBars) adjusted(s Settings) (*Data, error) {
	f, w := b.Frame, (*warnings)(&b.Warnings)
	a := adjuster{settings: s}
	a.declared, _ = s.declaredSplits()
	for _, d := range a.declared {
		known := slices.ContainsFunc(f.Symbols, func(symbol string) bool { return strings.EqualFold(symbol, d.symbol) })
		if d.symbol == "" && len(f.Symbols) > 1 {
			return nil, setting.Errorf("data.splits", "there are several symbols, so start each split with its own")
		} else if d.symbol != "" && !known && s.wants(d.symbol) {
			return nil, setting.Errorf("data.splits", "there is no symbol %q; did you mean %q?", d.symbol, setting.Nearest(d.symbol, f.Symbols))
		}
	}
	own := slices.DeleteFunc(slices.Clone(f.Columns), func(c market.Column) bool { return slices.Contains(barRoles, Role(c.Name)) })
	var price, volume restatement
	restates := len(a.declared) > 0 || slices.ContainsFunc(f.Columns, isAdjustment)
	if restates {
		if price = restatementOf(f, market.Close); len(own) > 0 {
			volume = restatementOf(f, market.Volume)
		}
	}
	applied := a.adjustAll(f)
	b.RawClose = price.before
	carried := carryOver(own, price, volume)
	for i, symbols := range b.symbols {
		var kinds []string
		for _, symbol := range symbols {
			if kind := applied[symbol]; kind != "" && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
		b.Sources[i].Adjustment = strings.Join(kinds, "; ")
		if len(carried) > 0 && slices.ContainsFunc(kinds, func(kind string) bool { return kind != "none" }) {
			b.Sources[i].Adjustment += ", also to " + table.Listed(carried)
		}
	}
	f.Columns = slices.DeleteFunc(f.Columns, isAdjustment)
	a.filled.report(w, "where the adjusted close is missing, the nearest bar's adjustment was used")
	a.included.report(w, "prices that are not round were taken to include their dividends (if they do not, set data.dividends = \"add\")")
	a.needless.report(w, "data.splits is not applied to a symbol that has an adjusted close")
	a.hidden.report(w, "a move is the size of a split, but without opens or volume it cannot be told from a real one (declare a split in data.splits)")
	if b.Suspects = a.suspects; !restates {
		return &b.Data, nil
	}
	if err := f.Validate(); err != nil {
		return nil, fmt.Errorf("%s, once adjusted: %w", describe(b.Sources), err)
	}
	return &b.Data, nil
}

// adjustAll adjusts every symbol and says how, by name.
func (a *adjuster) adjustAll(f *market.Frame) map[string]string {
	each, kinds := slices.Repeat([]adjuster{*a}, len(f.Symbols)), make([]string, len(f.Symbols))
	parallel.Each(len(each), func(s int) { kinds[s] = each[s].adjust(historyOf(f, s)) })
	applied := make(map[string]string, len(f.Symbols))
	for s, one := range each {
		applied[f.Symbols[s]], a.suspects = kinds[s], append(a.suspects, one.suspects...)
		a.filled.include(one.filled)
		a.included.include(one.included)
		a.needless.include(one.needless)
		a.hidden.include(one.hidden)
	}
	return applied
}

func isAdjustment(c market.Column) bool {
	return slices.Contains([]Role{RoleAdjusted, RoleDividend, RoleSplit}, Role(c.Name))
}

// adjust changes one symbol's bars and says how.
func (a *adjuster) adjust(h *history) string {
	splits := a.declaredFor(h)
	if slices.ContainsFunc(h.adjusted, isPositive) {
		if len(splits) > 0 {
			a.needless.add(func() string { return h.symbol })
		}
		a.toAdjustedClose(h)
		return "adjusted close applied to the whole bar"
	}
	for i, ratio := range h.split {
		// Some vendors list splits beside prices that already allow for them.
		if _, declared := splits[i]; i > 0 && ratio > 0 && ratio != 1 && !declared && fitsSplit(h.gap(i), ratio) {
			splits[i] = ratio
		}
	}
	a.findSuspects(h, splits)
	dividends := slices.ContainsFunc(h.dividend, isPositive) && a.addsDividends(h)
	if len(splits) == 0 && !dividends {
		return "none"
	}
	h.backAdjust(splits, dividends)
	switch {
	case !dividends:
		return "splits applied"
	case len(splits) == 0:
		return "dividends applied"
	}
	return "splits and dividends applied"
}

// declaredFor returns the ratios that the settings declare, by the first bar at the new price.
func (a *adjuster) declaredFor(h *history) map[int]float64 {
	splits := map[int]float64{}
	for _, d := range a.declared {
		if d.symbol == "" || strings.EqualFold(d.symbol, h.symbol) {
			if i, _ := slices.BinarySearch(h.bars, int32(h.frame.BarFrom(d.date))); 0 < i && i < len(h.bars) {
				splits[i] = d.ratio
			}
		}
	}
	return splits
}

// fitsSplit reports whether a price that moved by some factor more likely split than not.
func fitsSplit(move, ratio float64) bool {
	return math.Abs(math.Log(move*ratio)) < math.Abs(math.Log(move))
}

// gap returns the first price of bar i over the close before it.
func (h *history) gap(i int) float64 {
	if h.hasOpen(i) {
		return h.open[i] / h.close[i-1]
	}
	return h.close[i] / h.close[i-1]
}

func (h *history) hasOpen(i int) bool { return h.open != nil && h.open[i] > 0 }

// addsDividends reports whether the prices leave the dividends out. Prices that
// were really traded are round; adjusting gives them endless decimals.
func (a *adjuster) addsDividends(h *history) bool {
	if a.settings.Dividends != "" {
		return a.settings.Dividends == "add"
	}
	last := len(h.dividend) - 1
	for !isPositive(h.dividend[last]) {
		last--
	}
	round := 0
	for _, price := range h.close[:last] {
		if math.Round(price*1e4)/1e4 == price || math.Abs(math.Round(price*100)/100/price-1) < 1e-7 {
			round++
		}
	}
	if round*2 < last {
		a.included.add(func() string { return h.symbol })
	}
	return round*2 >= last
}

// rescale gives bar i a new close and moves its other prices in proportion.
func (h *history) rescale(i int, closing, shares float64) {
	if old := h.close[i]; closing != old {
		for _, prices := range [...][]float64{h.open, h.high, h.low, h.close} {
			if prices != nil {
				prices[i] = prices[i] / old * closing // in this order, a high that equals the close still does
			}
		}
	}
	if h.volume != nil {
		h.volume[i] *= shares
	}
}

// toAdjustedClose scales each bar to its adjusted close. Volume follows only
// where the scale jumps by a split's ratio.
func (a *adjuster) toAdjustedClose(h *history) {
	last := len(h.close) - 1
	for !isPositive(h.adjusted[last]) {
		last--
	}
	later, shares := h.adjusted[last]/h.close[last], 1.0
	for i := len(h.close) - 1; i >= 0; i-- {
		closing := h.adjusted[i]
		if !isPositive(closing) {
			closing = h.close[i] * later
			a.filled.add(func() string { return h.place(i) })
		}
		factor := closing / h.close[i]
		if step := later / factor; h.split != nil && i < last && h.split[i+1] > 0 && math.Abs(step/h.split[i+1]-1) < 0.05 {
			shares *= h.split[i+1]
		} else if ratio, ok := nearestSplit(step, 0.5); ok {
			shares *= ratio.value()
		}
		h.rescale(i, closing, shares)
		later = factor
	}
}

// backAdjust scales earlier bars so that splits and dividends leave no gap, and
// the last bar keeps its prices.
func (h *history) backAdjust(splits map[int]float64, dividends bool) {
	factor, shares := 1.0, 1.0
	for i := len(h.close) - 1; i >= 0; i-- {
		closing := h.close[i]
		h.rescale(i, closing*factor/shares, shares)
		if ratio, ok := splits[i]; ok {
			shares *= ratio
		}
		if dividends && h.dividend[i] > 0 { // as if reinvested at this close
			factor *= closing / (closing + h.dividend[i])
		}
	}
}
