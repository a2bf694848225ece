package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// The returns by month, by trade, by cost, by factor and by symbol.

func monthGrid(c *result.Course) *grid {
	if c == nil || len(c.Years) == 0 {
		return nil
	}
	g := &grid{Name: "Year", Look: "heat"}
	for m := time.January; m <= time.December; m++ {
		g.Heads = append(g.Heads, head{Title: m.String()[:3]})
	}
	g.Heads = append(g.Heads, head{Title: "Whole year"})
	var months, totals []result.Number
	for _, y := range c.Years {
		months, totals = append(months, y.Months[:]...), append(totals, y.Total)
	}
	monthly, yearly := spanOf(months...), spanOf(totals...)
	for _, y := range c.Years {
		cells := each(y.Months[:], func(v result.Number) cell { return heated(v, monthly) })
		g.Rows = append(g.Rows, gridRow{Name: strconv.Itoa(y.Year), Cells: append(cells, heated(y.Total, yearly))})
	}
	return g
}

// heated shades a return by its size among others. The root keeps one wild month from bleaching the rest.
func heated(v result.Number, among span) cell {
	if !v.Defined() {
		return cell{}
	}
	c := change(v, gain)
	c.Heat = math.Sqrt(span{0, max(-among.low, among.high)}.at(max(v, -v)))
	return c
}

// tradeList is the trades that made or lost the most, in order of entry.
type tradeList struct {
	Grid grid
	Of   int
}

func weightOf(t result.Trade) result.Number { return max(t.Profit, -t.Profit) }

func listTrades(r *result.Result) *tradeList {
	const mostRows = 1000
	if len(r.Trades) == 0 {
		return nil
	}
	when := func(bar int) string {
		if bar < 0 || bar >= len(r.Times) {
			return undefined
		}
		return r.Times[bar]
	}
	l := &tradeList{Of: len(r.Trades), Grid: grid{Name: "Opened", Look: "long", Heads: []head{
		{Title: "Symbol"}, {Title: "Side"}, {Title: "Profit", Key: "profit", Meaning: "As a share of the starting sum, after costs."},
		{Title: "Return", Meaning: "The profit over the most that the position cost."},
		{Title: "Entry"}, {Title: "Exit"}, {Title: "Closed"}, {Title: "Ended by"},
	}}}
	trades := highest(r.Trades, mostRows, weightOf)
	slices.SortStableFunc(trades, func(a, b result.Trade) int { return cmp.Compare(a.Entry, b.Entry) })
	for _, t := range trades {
		side := "▲ long"
		if t.Short {
			side = "▼ short"
		}
		l.Grid.Rows = append(l.Grid.Rows, gridRow{Name: when(t.Entry), Cells: []cell{
			{Text: t.Symbol}, {Text: side}, change(t.Profit, fineGain), change(t.Return, fineGain),
			figure(t.EntryPrice, price), figure(t.ExitPrice, price), {Text: when(t.Exit)}, {Text: t.Reason},
		}})
	}
	return l
}

func drawCosts(r *result.Result) *barChart {
	if r.Diagnostics == nil || r.Costs == nil {
		return nil
	}
	return drawBars(caption{
		Title: "As costs rise",
		Lede:  "The Sharpe ratio of the same orders, had each cost more or less. A bp is 0.01% of what is traded; if you may pay more, look to the right.",
	}, ratios, each(r.Diagnostics.Costs, func(l result.CostLevel) bar {
		b := bar{Value: l.Sharpe, Label: undefined}
		if l.BPS.Defined() {
			b.Label = brief(float64(l.BPS)) + " bp"
		}
		if b.Name = b.Label + " (return " + gain(l.TotalReturn) + ")"; float64(l.BPS) == r.Costs.BPS {
			b.Note = "yours"
		}
		return b
	}))
}

// exposure is the regression on the user's factors or, without any, on the market.
type exposure struct {
	*result.Exposure
	Factors bool
	Grid    grid
}

func drawExposure(d *result.Diagnostics) *exposure {
	if d == nil || cmp.Or(d.Factors, d.Market) == nil {
		return nil
	}
	e := &exposure{Exposure: cmp.Or(d.Factors, d.Market), Factors: d.Factors != nil, Grid: grid{Name: "Factor", Look: "drawn", Heads: []head{
		{Title: "Beta", Meaning: "How much it moves with the factor: 1 is in step, 0 not at all."}, {Title: "t", Meaning: "Between -2 and 2, it could be noise."},
	}}}
	betas := estimates(each(e.Betas, func(b result.Beta) result.Estimate { return result.Estimate{Value: b.Value, Low: b.Low, High: b.High} }), Ratio)
	for i, b := range e.Betas {
		e.Grid.Rows = append(e.Grid.Rows, gridRow{Name: b.Name, Cells: []cell{betas[i], figure(b.T, tenths)}})
	}
	return e
}

// panelView is the subject across its symbols.
type panelView struct {
	Quantiles *barChart
	Symbols   grid
	Of        int
}

func drawPanel(p *result.Panel) *panelView {
	const mostRows = 600
	if p == nil {
		return nil
	}
	bars := make([]bar, len(p.Quantiles))
	for i, v := range p.Quantiles {
		bars[i] = bar{Value: v, Name: "fifth " + phrase.Count(i+1), Label: phrase.Count(i + 1), Note: map[int]string{0: "lowest", len(bars) - 1: "highest"}[i]}
	}
	v := &panelView{Of: len(p.Symbols), Symbols: grid{Name: "Symbol", Look: "long", Heads: []head{
		{Title: "Profit", Meaning: "As a share of the starting sum, after costs."}, {Title: "Trades"}, {Title: "Won"},
		{Title: "Held", Meaning: "Its average weight in the account; negative is short."}, {Title: "IC", Meaning: "The correlation of its scores with what came next."},
	}}, Quantiles: drawBars(caption{
		Title: "Returns by quantile",
		Lede:  "On each date the symbols are sorted into fifths by score. These are the yearly returns that followed, before costs: good scores make a staircase.",
	}, gains, bars)}
	symbols := highest(p.Symbols, mostRows, func(s result.Symbol) result.Number { return max(s.Profit, -s.Profit) })
	slices.SortStableFunc(symbols, func(a, b result.Symbol) int { return cmp.Compare(b.Profit, a.Profit) })
	for _, s := range symbols {
		v.Symbols.Rows = append(v.Symbols.Rows, gridRow{Name: s.Symbol, Cells: []cell{
			change(s.Profit, fineGain), figure(result.Number(s.Trades), whole), figure(s.WinRate, percent), figure(s.MeanWeight, fineGain), figure(s.IC, correlation),
		}})
	}
	return v
}
