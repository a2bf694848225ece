package prepare

import (
	"fmt"
	"math"
	"slices"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
)

// resample replaces the bars by coarser ones. The periods are laid over all of
// the source, so that a date range moves none of them.
func (d *Data) resample(source timeline, text string) error {
	z, _ := parseSize(text)
	if z.equals(source.calendar) {
		return nil
	}
	if !z.holds(source.calendar) || z.intraday() && source.sessions == nil {
		return setting.Errorf("data.resample", "%s bars cannot be merged into bars of %s; "+
			"start from daily or finer bars, of which a whole number fit in one", source.calendar, text)
	}
	periods, unfinished := source.divider(z).periods()
	first, last := d.Frame.Times[0], d.Frame.Times[len(d.Frame.Times)-1]
	periods = slices.DeleteFunc(periods, func(p period) bool { return p.first < first || p.last > last })
	if len(periods) == 0 {
		return fmt.Errorf("the bars from %s to %s do not finish one bar of %s; give more, or a smaller data.resample",
			d.Frame.Stamp.Format(first), d.Frame.Stamp.Format(last), text)
	}
	d.resampled = fmt.Sprintf("%s bars resampled to %s", source.calendar, text)
	if unfinished && last == source.Times[len(source.Times)-1] {
		d.resampled += ", less an unfinished last one"
	}
	if d.Frame = merge(d.Frame, periods); !z.intraday() {
		d.Frame.Stamp = market.Dates
	}
	d.lasts = make([]market.Time, len(periods))
	for i, p := range periods {
		d.lasts[i] = p.last
	}
	return nil
}

// A run is the half-open range of source cells that make one resampled cell.
type run struct{ first, end int }

// merge makes one cell of each symbol's cells in each period.
func merge(f *market.Frame, periods []period) *market.Frame {
	g := &market.Frame{Stamp: f.Stamp, Starts: []int{0}}
	periodOf := slices.Repeat([]int32{-1}, len(f.Times))
	for i, p := range periods {
		g.Times = append(g.Times, p.stamp)
		for bar := f.BarFrom(p.first); bar < len(f.Times) && f.Times[bar] <= p.last; bar++ {
			periodOf[bar] = int32(i)
		}
	}
	var runs []run
	for s, symbol := range f.Symbols {
		previous := int32(-1)
		for cell, end := f.Span(s); cell < end; cell++ {
			p := periodOf[f.Bars[cell]]
			if p < 0 {
				continue
			}
			if p != previous {
				runs, g.Bars, previous = append(runs, run{first: cell}), append(g.Bars, p), p
			}
			runs[len(runs)-1].end = cell + 1
		}
		if previous >= 0 {
			g.Symbols, g.Starts = append(g.Symbols, symbol), append(g.Starts, len(runs))
		}
	}
	for _, c := range f.Columns {
		values, combine := make([]float64, len(runs)), combinerOf(f, c)
		for i, r := range runs {
			values[i] = combine(r)
		}
		g.Columns = append(g.Columns, market.Column{Name: c.Name, Values: values})
	}
	return g
}

// combinerOf returns what becomes of a column's values in a run.
func combinerOf(f *market.Frame, c market.Column) func(run) float64 {
	closes := f.Column(market.Close)
	extreme := func(outer func(a, b float64) float64) func(run) float64 {
		// A close bounds a bar whose range is missing.
		return func(r run) float64 { return outer(r.fold(c.Values, outer), r.fold(closes, outer)) }
	}
	switch {
	case c.Name == market.Open: // no later price stands in: the bar did not open there
		return func(r run) float64 { return c.Values[r.first] }
	case c.Name == market.High:
		return extreme(math.Max)
	case c.Name == market.Low:
		return extreme(math.Min)
	case countsActivity(c.Name):
		return func(r run) float64 { return r.fold(c.Values, func(sum, v float64) float64 { return sum + v }) }
	}
	return func(r run) float64 { return r.fold(c.Values, func(_, later float64) float64 { return later }) }
}

// fold combines the run's values that are not missing. It returns NaN if all are.
func (r run) fold(values []float64, combine func(sofar, v float64) float64) float64 {
	sofar := math.NaN()
	for _, v := range values[r.first:r.end] {
		if math.IsNaN(sofar) {
			sofar = v
		} else if !math.IsNaN(v) {
			sofar = combine(sofar, v)
		}
	}
	return sofar
}

// countsActivity tells the columns that add up over time, such as "Volume USD"
// and trade_count, from those made of them, such as "Volume MA".
func countsActivity(name string) bool {
	return hasWord(name, "volume tickvol turnover amount trades count transactions") &&
		!hasWord(name, "ma sma ema avg average mean median weighted price ratio rate change chg pct percent relative log z balance cumulative day")
}
