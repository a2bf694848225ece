package report

import (
	"fmt"
	"slices"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/result"
)

// bookExtent says how much of an order book there was.
func bookExtent(t *result.Training) string {
	return fmt.Sprintf("%s of an order book with %s, %s to %s, to predict the mid-price's move over %s",
		phrase.Plural(t.Data.Bars, "event"), phrase.Plural(t.Book.Levels, "level"), t.Data.From, t.Data.To, phrase.Plural(t.Book.Horizon, "event"))
}

// ranged writes estimates as a figure and its margin.
func ranged(format func(result.Number) string) func(result.Estimate) string {
	return func(e result.Estimate) string {
		if !e.High.Defined() {
			return format(e.Value)
		}
		return format(e.Value) + " ± " + format(e.High-e.Value)
	}
}

func basisPoints(n result.Number) string { return fixed(n, 2) }

func signedPoints(e result.Estimate) string { return signed(ranged(basisPoints)(e)) }

// bookFigures are the columns in which models of a book are compared.
var bookFigures = []struct {
	head
	spare  int
	format func(result.Number) string
	of     func(*result.Intervals) result.Estimate
}{
	{head{Title: "Log-loss", Meaning: "The error of its chances on the validation events, with a 95% margin. Lower is better."},
		0, loss, func(i *result.Intervals) result.Estimate { return i.Loss }},
	{head{Title: "Behind", Meaning: "Its log-loss less the first model's, event for event. If the margin is the larger, either could be the better."},
		1, loss, func(i *result.Intervals) result.Estimate { return i.Behind }},
	{head{Title: "Accuracy", Meaning: "The share of events called right."},
		2, func(n result.Number) string { return tenths(100*n) + "%" }, func(i *result.Intervals) result.Estimate { return i.Accuracy }},
	{head{Title: "Macro-F1", Meaning: "Like accuracy, but down, flat and up count the same, however rare."},
		3, correlation, func(i *result.Intervals) result.Estimate { return i.MacroF1 }},
}

func bookModelGrid(t *result.Training) grid {
	g := grid{Name: "Model", Legend: true}
	for _, f := range bookFigures {
		g.Heads = append(g.Heads, f.head)
	}
	for i, m := range t.Models {
		row := gridRow{Name: m.Name, Lead: i == 0}
		for _, f := range bookFigures {
			c := cell{Text: undefined}
			if m.Intervals != nil && (i > 0 || f.Title != "Behind") {
				c = figure(f.of(m.Intervals).Value, f.format)
				c.Text = ranged(f.format)(f.of(m.Intervals))
			}
			row.Cells = append(row.Cells, c)
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

func delayName(c result.Crossing) string {
	switch {
	case c.DelayMS > 0:
		return brief(c.DelayMS) + " ms"
	case c.DelayEvents > 0:
		return phrase.Plural(c.DelayEvents, "event")
	}
	return "none"
}

func crossingGrid(b *result.Book) grid {
	g := grid{Name: "Delay", Legend: true, Rows: each(b.Crossings, func(c result.Crossing) gridRow { return gridRow{Name: delayName(c)} })}
	add := func(title, meaning string, of func(result.Crossing) cell) {
		g.addColumn(head{Title: title, Meaning: meaning}, each(b.Crossings, of))
	}
	points := func(e result.Estimate) cell {
		c := change(e.Value, basisPoints)
		c.Text = signedPoints(e)
		return c
	}
	add("Threshold", "The least forecast that was traded, in spreads. The last training events chose it.", func(c result.Crossing) cell { return figure(c.Threshold, Ratio) })
	add("Trades", "Of one share, one at a time.", func(c result.Crossing) cell { return figure(result.Number(c.Trades), whole) })
	add("Mid move, bp", "How far the mid-price went the forecast way after the fill, on average, with a 95% margin.", func(c result.Crossing) cell { return points(c.Gross) })
	add("Net, bp", "What is left after buying at the ask, selling at the bid, and any fees.", func(c result.Crossing) cell { return points(c.Net) })
	return g
}

func crossingTerms(b *result.Book) string {
	return fmt.Sprintf("Each trade takes the best quote after the delay, and leaves at the opposite one %s later. The spread averages %s bp, and fees are %s bp a fill.",
		phrase.Plural(b.Horizon, "event"), basisPoints(b.Spread), brief(float64(b.FeeBPS)))
}

// table lays a grid out for the terminal.
func (g grid) table() Table {
	t := Table{Columns: append([]Column{{Title: g.Name}}, each(g.Heads, func(h head) Column { return figures(h.Title, 0) })...)}
	for _, row := range g.Rows {
		t.Rows = append(t.Rows, append([]string{row.Name}, each(row.Cells, func(c cell) string { return c.Text })...))
	}
	return t
}

func (s *screen) bookModels(t *result.Training) {
	table := bookModelGrid(t).table()
	for i, f := range bookFigures {
		table.Columns[1+i].Spare = f.spare
	}
	table.firstRow = bold
	s.block(table)
	s.footnote("On the validation events, with 95% margins. Behind: its log-loss less the first model's.")
}

func (s *screen) crossings(t *result.Training) {
	s.block(crossingGrid(t.Book).table())
	s.footnote(crossingTerms(t.Book) + " Threshold: the least forecast traded, in spreads, as the last training events chose.")
	answer := summariseBook(t)
	s.verdict(summary{Headline: answer.Headline, Sentence: answer.Sentence, Mood: answer.Mood})
}

const untestedBook = "The test against no-edge markets is made for bars, and does not apply to order books."

// summariseBook answers in turn whether the mid-price can be predicted, and whether that pays.
func summariseBook(t *result.Training) summary {
	s := summary{Headline: "Untested", Mood: unsure, Warnings: t.Warnings}
	for _, d := range t.Diagnoses {
		s.Next = append(s.Next, d.Finding+" "+d.Advice)
	}
	if len(t.Models) < 2 || len(t.Book.Crossings) == 0 || slices.ContainsFunc(t.Models, func(m result.Scored) bool { return m.Intervals == nil }) {
		s.Sentence = untestedBook
		return s
	}
	// A delay in time comes first: the next event may be part of the same sweep, which nobody can get ahead of.
	timed := slices.IndexFunc(t.Book.Crossings, func(c result.Crossing) bool { return c.DelayMS > 0 })
	c := t.Book.Crossings[max(timed, slices.IndexFunc(t.Book.Crossings, result.Crossing.Delayed), 0)]
	s.Sentence = standing(t.Models) + " " + afterSpread(c) + " " + untestedBook
	own := t.Models[0].Intervals.Loss
	s.Reasons = []reason{{"Log-loss", loss(own.Value), fmt.Sprintf("Its error on later events. Knowing only how common each move is gives %s.", loss(t.Models[1].Validation.Loss))}}
	if c.Trades > 0 {
		s.Reasons = append(s.Reasons,
			reason{"Mid move", signed(basisPoints(c.Gross.Value)) + " bp", fmt.Sprintf("How far the mid-price went its way in each of %s, on average.", phrase.Plural(c.Trades, "trade"))},
			reason{"After the spread", signed(basisPoints(c.Net.Value)) + " bp", "What each of those trades made, buying at the ask and selling at the bid."})
	}
	return s
}

// standing says how the subject's log-loss compares with each baseline's.
func standing(models []result.Scored) string {
	if low := models[1].Intervals.Behind.Low; !low.Defined() {
		return "There are too few validation events to tell whether it predicts the mid-price."
	} else if low <= 0 {
		return "It predicts the mid-price no better than the majority class does, beyond noise."
	}
	text := "It predicts the mid-price better than the majority class"
	for i, m := range models[2:] {
		relation := "about as well as"
		if behind := m.Intervals.Behind; behind.Low > 0 {
			relation = "better than"
		} else if behind.High < 0 {
			relation = "worse than"
		}
		joint := ", "
		if i == len(models)-3 {
			joint = " and "
		}
		text += joint + relation + " " + m.Name
	}
	return text + "."
}

func afterSpread(c result.Crossing) string {
	text := "With no delay, "
	if c.Delayed() {
		text = "With a delay of " + delayName(c) + ", "
	}
	switch {
	case c.Trades == 0:
		return text + "no signal was strong enough to trade."
	case c.Net.High < 0:
		return text + fmt.Sprintf("crossing the spread loses %s bp a trade.", basisPoints(-c.Net.Value))
	case c.Net.Low > 0:
		return text + fmt.Sprintf("%s bp a trade is left after the spread, if nobody else takes the quote first.", basisPoints(c.Net.Value))
	}
	return text + fmt.Sprintf("%s cannot tell whether anything is left after the spread.", phrase.Plural(c.Trades, "trade"))
}
