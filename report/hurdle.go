package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// drawHurdle shows the ratio that a result must beat as tries add up: in the
// surrogate test if there was one, and otherwise to stand out among its trials.
func drawHurdle(r *result.Result) *plot {
	var p *plot
	switch {
	case r.Judgement != nil:
		if p = hurdlePlot(r.Hurdles, r.Runs, r.Statistic); p != nil {
			p.Title, p.XName, p.YName = "The hurdle rises with each try", "Runs on this market", "Timing ratio"
			p.Lede = "Try often enough and luck will pass once, so each new run must beat a higher line."
		}
	case r.Holdout == nil && r.Trials > 0 && r.Diagnostics != nil && len(r.Strategies) > 0:
		if p = hurdlePlot(r.Diagnostics.Luckiest, r.Trials, r.Strategies[0].Sharpe); p != nil {
			p.Title, p.XName, p.YName = "The hurdle rises with each try", "Strategies tried", "Sharpe ratio"
			p.Lede = "The line is what the best of so many strategies would show if none had any skill. A real one stands well clear of it."
		}
	}
	return p
}

func hurdlePlot(hurdles []result.Hurdle, tries int, got result.Number) *plot {
	if len(hurdles) < 2 || !got.Defined() {
		return nil
	}
	logOf := func(n int) result.Number { return result.Number(math.Log10(float64(max(n, 1)))) }
	heights := each(hurdles, func(h result.Hurdle) result.Number { return h.Ratio })
	across := span{0, logOf(hurdles[len(hurdles)-1].Tries)}.padded(0.05)
	up := spanOf(append(heights, got, 0)...).padded(0.1)
	xs, ys := across.places(each(hurdles, func(h result.Hurdle) result.Number { return logOf(h.Tries) })), up.places(heights)

	p := &plot{Y: up.ticks(5, 1, ""), Keys: []key{{"hurdle", "hurdle"}}}
	round := []int{1, 2, 5, 10, 20, 50, 100}
	if across.high > 2.5 {
		round = []int{1, 10, 100, 1e3, 1e4, 1e6, 1e9}
	}
	for _, n := range round {
		if logOf(n) < across.high {
			p.X = append(p.X, tick{At: across.at(logOf(n)), Label: phrase.Count(n)})
		}
	}
	measured := len(hurdles)
	if i := slices.IndexFunc(hurdles, func(h result.Hurdle) bool { return h.Estimated }); i >= 0 {
		measured = i
		p.draw("hurdle guess", xs[max(i-1, 0):], ys[max(i-1, 0):])
		p.Keys = append(p.Keys, key{"hurdle guess", "estimated"})
	}
	p.draw("hurdle", xs[:measured], ys[:measured])
	p.draw("own", []float64{0, 1}, []float64{up.at(got), up.at(got)})
	p.Keys = append(p.Keys, key{"own", "this result"})
	words := make([]string, len(hurdles))
	for i, h := range hurdles {
		if words[i] = fmt.Sprintf("%s at %s", Ratio(h.Ratio), phrase.Count(h.Tries)); h.Ratio.Defined() {
			p.Dots = append(p.Dots, dot{X: xs[i], Y: ys[i], Look: "hurdle", Title: words[i]})
		}
	}
	p.Dots = append(p.Dots, dot{X: across.at(logOf(tries)), Y: up.at(got), Look: "own big", Title: "This result: " + Ratio(got), Text: Ratio(got)})
	p.Alt = fmt.Sprintf("The hurdle by the count of tries: %s. This result is %s, at %s.", strings.Join(words, ", "), Ratio(got), phrase.Count(max(tries, 1)))
	return p
}
