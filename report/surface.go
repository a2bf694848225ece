package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/hedge/surface"
	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// Surface writes how exact the learned surface is, and the parameters that fit any quotes.
func Surface(w io.Writer, r *result.Surface, style Style) error {
	s, name := screen{Style: style}, Printable(surfaceTitle(r))+":"
	s.hang(bold, name, columns(name)+1, surfaceExtent(r))
	for _, text := range r.Notes {
		s.note(faint, "Read", text)
	}
	g := boxGrid(r)
	table := Table{Columns: []Column{{Title: g.Name}}}
	for _, head := range g.Heads {
		table.Columns = append(table.Columns, Column{Title: head.Title, Right: head.Title != "Meaning"})
	}
	for _, row := range g.Rows {
		table.Rows = append(table.Rows, append([]string{row.Name}, each(row.Cells, func(c cell) string { return c.Text })...))
	}
	s.block(table)
	answer := summariseSurface(r)
	s.verdict(answer)
	s.advice(&result.Result{Warnings: r.Warnings, Out: r.Out}, answer.Next)
	_, err := io.WriteString(w, s.text.String())
	return err
}

type surfacePage struct {
	frame
	Result *result.Surface
	Box    grid
	Smiles []*plot
}

// SurfaceHTML writes r as one web page that needs no other file and no network.
func SurfaceHTML(w io.Writer, r *result.Surface) error {
	return render(w, "surface", surfacePage{frame{r.Command, surfaceTitle(r), surfaceExtent(r), summariseSurface(r)}, r, boxGrid(r), drawSmiles(r.Calibration)})
}

func surfaceTitle(r *result.Surface) string { return filepath.Base(cmp.Or(r.File, "Heston")) }

func surfaceExtent(r *result.Surface) string {
	if r.Calibration == nil {
		return "implied volatility, learned by a network"
	}
	return fmt.Sprintf("%s, %s of them fitted", phrase.Plural(len(r.Calibration.Quotes), "quote"), phrase.Count(r.Calibration.Fitted))
}

var boxMeanings = map[string]string{
	"v0": "today's variance", "kappa": "how fast it reverts", "theta": "the long-run variance", "xi": "the volatility of variance",
	"rho": "its correlation with the price", "years": "to expiry", "deviations": "of the strike from the forward",
}

func boxGrid(r *result.Surface) grid {
	g := grid{Name: "Input", Heads: []head{{Title: "Learned range"}, {Title: "Meaning"}}}
	var fitted []float64
	if c := r.Calibration; c != nil {
		fitted, g.Heads = []float64{c.V0, c.Kappa, c.Theta, c.Xi, c.Rho}, slices.Insert(g.Heads, 0, head{Title: "Fitted"})
	}
	for i, side := range r.Box {
		cells := []cell{{Text: fmt.Sprintf("%.2g to %.2g", side.Low, side.High)}, {Text: boxMeanings[side.Name]}}
		if i < len(fitted) {
			cells = slices.Insert(cells, 0, figure(result.Number(fitted[i]), loss))
		} else if fitted != nil {
			break
		}
		g.Rows = append(g.Rows, gridRow{Name: side.Name, Cells: cells})
	}
	return g
}

func summariseSurface(r *result.Surface) summary {
	points := func(v float64) string { return fixed(result.Number(v), 3) }
	a, c := r.Accuracy, r.Calibration
	overall := reason{"Network's error", points(a.RMS), "volatility points, root mean square, on " + phrase.Count(a.Points) + " fresh options from all over the box."}
	if c == nil {
		return summary{
			Headline: "Learned", Sentence: "The network stands in for the Fourier pricer inside this box.", Mood: neutral, Warnings: r.Warnings,
			Reasons: []reason{overall, {"99 in 100", points(a.P99), "points or less."}, {"The worst", points(a.Worst), "points."}},
			Next:    []string{"`assay hedge surface QUOTES.csv` calibrates the model to a table of option quotes."},
		}
	}
	s := summary{
		Headline: "Calibrated", Mood: neutral, Warnings: r.Warnings,
		Sentence: fmt.Sprintf("Volatility is %s today and %s in the long run. The fit took %s ms.",
			share(math.Sqrt(c.V0)), share(math.Sqrt(c.Theta)), whole(result.Number(1000*r.Seconds))),
		Reasons: []reason{
			{"Misses the quotes by", points(c.RMS), "volatility points, root mean square, as priced by the exact Fourier pricer."},
			{"Network's error here", points(c.NetworkRMS), "points against that pricer, on these quotes."}, overall,
		},
	}
	if len(c.AtEdge) > 0 {
		s.Mood, s.Sentence = unsure, s.Sentence+" It stopped at the edge of the box in "+strings.Join(c.AtEdge, ", ")+"."
	}
	if c.Poor() {
		s.Headline, s.Mood = "Poor fit", bad
	}
	return s
}

// drawSmiles shows a few maturities, from the shortest to the longest.
func drawSmiles(c *surface.Calibration) (plots []*plot) {
	const most = 6
	if c == nil {
		return nil
	}
	byYears := map[float64][]surface.Fit{}
	for _, q := range c.Quotes {
		byYears[q.Years] = append(byYears[q.Years], q)
	}
	years := slices.Sorted(maps.Keys(byYears))
	shown := min(len(years), most)
	for i := range shown {
		plots = append(plots, drawSmile(byYears[years[i*(len(years)-1)/max(shown-1, 1)]]))
	}
	return plots
}

func drawSmile(quotes []surface.Fit) *plot {
	slices.SortFunc(quotes, func(a, b surface.Fit) int { return cmp.Compare(a.Strike, b.Strike) })
	strikes := each(quotes, func(q surface.Fit) result.Number { return result.Number(q.Strike) })
	quoted := each(quotes, func(q surface.Fit) result.Number { return result.Number(q.Implied) })
	model := each(quotes, func(q surface.Fit) result.Number { return result.Number(*cmp.Or(q.Model, new(math.NaN()))) })
	across, up := spanOf(strikes...).padded(0.04), spanOf(slices.Concat(quoted, model)...).padded(0.1)
	title := phrase.Plural(int(math.Round(365*quotes[0].Years)), "day")
	p := &plot{
		XName: "Strike", YName: "Implied volatility", X: across.ticks(5, 1, ""), Y: up.ticks(5, 100, "%"),
		caption: caption{Title: title, Alt: "The quotes and the model's implied volatility by strike, at " + title + "."},
	}
	p.draw("hedge-network", across.places(strikes), up.places(model))
	for i, q := range quotes {
		d := dot{X: across.at(strikes[i]), Y: up.at(quoted[i]), Look: "hedge-delta", Title: fmt.Sprintf("%g: %s", q.Strike, share(q.Implied))}
		if q.Outside {
			d.Look, d.Title = "hedge-none", d.Title+", not fitted"
		}
		p.Dots = append(p.Dots, d)
	}
	return p
}
