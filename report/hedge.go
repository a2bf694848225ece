package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/hedge"
	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// Hedge writes how a learned hedge compares with the textbook ones.
func Hedge(w io.Writer, h *result.Hedge, style Style) error {
	s, name := screen{Style: style}, hedgeTitle(h)+":"
	s.hang(bold, name, columns(name)+1, hedgeExtent(h))
	for _, n := range hedgeNotes(h) {
		s.note(faint, n.Label, n.Text)
	}
	g := hedgeGrid(h)
	table := Table{Columns: []Column{{Title: g.Name}}, firstRow: bold}
	for _, head := range g.Heads {
		table.Columns = append(table.Columns, figures(head.Title, slices.Index([]string{"SD", "Mean"}, head.Title)+1))
	}
	for _, row := range g.Rows {
		table.Rows = append(table.Rows, append([]string{row.Name}, each(row.Cells, func(c cell) string { return c.Text })...))
	}
	s.block(table)
	s.footnote("Profits are net of the premium and costs; in CVaR a loss is positive. ± is one standard error.")
	s.verdict(summariseHedge(h))
	s.advice(&result.Result{Warnings: h.Warnings, Out: h.Out}, nil)
	_, err := io.WriteString(w, s.text.String())
	return err
}

// money writes an amount to a hundred-thousandth of the spot.
func money(h *result.Hedge, amount float64) string {
	return fixed(result.Number(amount), max(5-int(math.Floor(math.Log10(h.Spot))), 0))
}

func share(v float64) string { return percent(result.Number(v)) }

func hedgeTitle(h *result.Hedge) string { return "Hedging a " + h.Option }

func hedgeExtent(h *result.Hedge) string {
	return fmt.Sprintf("spot %g, strike %g, %s days in %s, %s bp a trade",
		h.Spot, h.Strike, brief(math.Round(3650*h.Market.Years)/10), phrase.Plural(h.Market.Steps, "step"), brief(h.CostBps))
}

func hedgeNotes(h *result.Hedge) []note {
	m := h.Market
	paths := fmt.Sprintf("Trained on %s, tested on %s fresh ones.", phrase.Count(h.Paths), phrase.Count(h.TestPaths))
	market, model := "Geometric Brownian motion at "+share(m.Volatility)+" volatility.", "Black-Scholes"
	switch {
	case m.Heston != nil:
		market, model = fmt.Sprintf("Heston: volatility %s now and %s in the long run, kappa %g, xi %g, rho %g.",
			share(m.Volatility), share(math.Sqrt(m.Heston.Theta)), m.Heston.Kappa, m.Heston.Xi, m.Heston.Rho), "Heston"
	case m.Bars != nil:
		period := func(p hedge.Period) string {
			return fmt.Sprintf("%s to %s (%s, %s volatility)", p.From, p.To, phrase.Plural(p.Returns, "return"), share(p.Volatility))
		}
		market = fmt.Sprintf("%s, without its drift, resampled in blocks of %s.", m.Bars.Symbol, phrase.Plural(m.Bars.Block, "step"))
		paths = fmt.Sprintf("Trained on %s from %s; tested on %s from %s. So few returns widen the standard errors, and the network is trained to stay near a textbook band.",
			phrase.Count(h.Paths), period(m.Bars.Training), phrase.Count(h.TestPaths), period(m.Bars.Test))
	}
	notes := []note{{"Market", market}, {"Paths", paths}, {"Premium", "Sold for " + money(h, h.Premium) + ", its " + model + " price."}}
	if len(h.Notes) > 0 {
		notes = append(notes, note{"Bars", strings.Join(h.Notes, " ")})
	}
	return notes
}

func riskName(h *result.Hedge) string {
	return map[string]string{hedge.CVaR: cvarName(h), hedge.Entropic: "entropic risk", hedge.Variance: "standard deviation"}[h.Risk]
}

func cvarName(h *result.Hedge) string { return "CVaR " + brief(100*h.Level) + "%" }

func hedgeGrid(h *result.Hedge) grid {
	g := grid{Name: "Hedge", Legend: true, Rows: each(h.Strategies, func(s hedge.Strategy) gridRow { return gridRow{Name: s.Name, Lead: s.Name == "network"} })}
	add := func(title, meaning string, of func(hedge.Figures) float64) {
		g.addColumn(head{Title: title, Meaning: meaning}, each(h.Strategies, func(s hedge.Strategy) cell {
			return figure(result.Number(of(s.Figures)), func(n result.Number) string { return money(h, float64(n)) + " ±" + money(h, of(s.Errors)) })
		}))
	}
	if h.Risk == hedge.Entropic {
		add("Entropic", "The sure loss that would feel as bad.", func(f hedge.Figures) float64 { return f.Risk })
	}
	add(cvarName(h), "The mean loss on the worst "+share(1-h.Level)+" of paths.", func(f hedge.Figures) float64 { return f.CVaR })
	add("Mean", "The mean profit.", func(f hedge.Figures) float64 { return f.Mean })
	add("SD", "The standard deviation of the profit.", func(f hedge.Figures) float64 { return f.SD })
	add("Cost", "What trading cost, on average.", func(f hedge.Figures) float64 { return f.Cost })
	return g
}

var hedgeNames = map[string]string{"network": "the network", "none": "no hedge", "delta": "delta hedging", "band": "the band"}

// summariseHedge holds the network to its best rival. A difference counts if it
// is over two standard errors, and over a hundredth of the network's risk.
func summariseHedge(h *result.Hedge) summary {
	s := summary{Warnings: h.Warnings}
	if len(h.Strategies) < 2 {
		return s
	}
	network, rival := h.Strategies[0], h.Strategies[1]
	margin := func(other hedge.Strategy) float64 { return max(2*other.ExcessError, 0.01*math.Abs(network.Risk)) }
	clearOfAll := true
	for _, other := range h.Strategies[1:] {
		if clearOfAll = clearOfAll && other.Excess > margin(other); other.Risk < rival.Risk {
			rival = other
		}
		if other.Name != "none" {
			s.Reasons = append(s.Reasons, reason{"Against " + hedgeNames[other.Name], signed(money(h, -other.Excess)),
				fmt.Sprintf("in %s, give or take %s, on the same paths.", riskName(h), money(h, other.ExcessError))})
		}
	}
	s.Reasons = append(s.Reasons, reason{"Distance from delta", fixed(result.Number(h.DeltaGap), 3), "shares for each option, on average."})
	s.Sentence = fmt.Sprintf("The network's %s is %s, against %s for %s, the best of the rules.", riskName(h), money(h, network.Risk), money(h, rival.Risk), hedgeNames[rival.Name])
	switch {
	case clearOfAll:
		s.Headline, s.Mood = "Less risk", good
	case rival.Excess < -margin(rival):
		s.Headline, s.Mood = "More risk", bad
	default:
		s.Headline, s.Mood = "No clear gain", neutral
	}
	return s
}
