package report

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/assay/assay/hedge"
	"github.com/assay/assay/result"
)

type hedgePage struct {
	frame
	Result     *result.Hedge
	Strategies grid
	Profits    *plot
	Bands      []*plot
	Idle       float64
	Notes      []note
}

// HedgeHTML writes h as one web page that needs no other file and no network.
func HedgeHTML(w io.Writer, h *result.Hedge) error {
	return render(w, "hedge", hedgePage{
		frame: frame{h.Command, hedgeTitle(h), hedgeExtent(h), summariseHedge(h)}, Result: h,
		Strategies: hedgeGrid(h), Profits: drawProfits(h), Bands: each(h.Slices, drawBand), Idle: hedge.Idle,
		Notes: append(hedgeNotes(h), note{"Band", bandNote(h)}),
	})
}

func bandNote(h *result.Hedge) string {
	if h.CostBps == 0 {
		return "Without costs it has no width, and is delta hedging."
	}
	return fmt.Sprintf("Whalley and Wilmott's, at the risk aversion that gave the least %s on training paths: %.3g for each 1%% of the spot.", riskName(h), h.BandAversion)
}

func numbers(values []float64) []result.Number {
	return each(values, func(v float64) result.Number { return result.Number(v) })
}

func drawProfits(h *result.Hedge) *plot {
	heights := []result.Number{0}
	for _, s := range h.Strategies {
		// With no hedge, half the paths may end on the premium itself; that spike runs off the chart.
		if s.Name != "none" {
			heights = append(heights, numbers(s.Shares)...)
		}
	}
	across, up := spanOf(numbers(h.Profits)...), span{0, 1.1*spanOf(heights...).high + 1e-9}
	p := &plot{XName: "Profit", YName: "Share of paths", X: across.ticks(8, 1, ""), Y: up.ticks(5, 100, "%"), caption: caption{
		"The distribution of profit", "A dot marks each hedge's " + cvarName(h) + ". With no hedge, the losses run off to the left, and the spike at the premium is cut short.",
		"The distribution of each hedge's profit. The table has the figures.",
	}}
	for _, s := range slices.Backward(h.Strategies) {
		look := "hedge-" + s.Name
		p.draw(look, across.places(numbers(h.Profits)), up.places(numbers(s.Shares)))
		p.Keys = slices.Insert(p.Keys, 0, key{look, s.Name})
		if at := result.Number(-s.CVaR); at >= across.low {
			p.Dots = append(p.Dots, dot{X: across.at(at), Look: look + " big", Title: s.Name + ": " + money(h, s.CVaR)})
		}
	}
	return p
}

func drawBand(s hedge.Slice) *plot {
	across := spanOf(numbers(s.Prices)...)
	up := spanOf(numbers(slices.Concat(s.Delta, s.Network.Low, s.Network.High, s.Band.Low, s.Band.High))...).padded(0.03)
	title := brief(math.Round(10*s.DaysLeft)/10) + " days before expiry"
	p := &plot{
		XName: "Price", YName: "Shares held", X: across.ticks(6, 1, ""), Y: up.ticks(6, 1, ""),
		caption: caption{Title: title, Alt: "The holdings that each hedge leaves alone, by price, " + title + "."},
		Keys:    []key{{"hedge-network", "network"}, {"hedge-delta", "delta"}, {"hedge-band", "band"}},
	}
	xs := across.places(numbers(s.Prices))
	line := func(look string, values []float64) { p.draw(look, xs, up.places(numbers(values))) }
	thereAndBack := func(there, back []float64) []float64 {
		all := slices.Concat(there, back)
		slices.Reverse(all[len(there):])
		return all
	}
	p.draw("hedge-network area", thereAndBack(xs, xs), up.places(numbers(thereAndBack(s.Network.Low, s.Network.High))))
	line("hedge-band", s.Band.Low)
	line("hedge-band", s.Band.High)
	line("hedge-delta", s.Delta)
	line("hedge-network", s.Network.Low)
	line("hedge-network", s.Network.High)
	return p
}
