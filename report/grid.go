package report

import (
	"slices"
	"strconv"

	"github.com/assay/assay/result"
)

// grid is a sortable table on the page.
type grid struct {
	Name   string // the heading of the first column
	Look   string // classes of the style sheet
	Heads  []head
	Rows   []gridRow
	Legend bool // explain the heads below the table
}

type head struct{ Title, Meaning, Key string }

type gridRow struct {
	Name, Tag string
	Link      string
	Lead      bool
	Cells     []cell
}

type cell struct {
	Text    string
	Value   string // to sort by; empty if undefined
	Mood    mood
	Heat    float64  // how deeply it is shaded, from 0 to 1
	Meter   *float64 // the length of its bar
	Whisker *whisker
}

// whisker draws an estimate and its interval. Places are shares of the cell.
type whisker struct{ Low, At, High, Zero float64 }

func figure(n result.Number, format func(result.Number) string) cell {
	c := cell{Text: format(n)}
	if n.Defined() {
		c.Value = strconv.FormatFloat(float64(n), 'g', 8, 64)
	}
	return c
}

// change is a figure that is good above 0 and bad below.
func change(n result.Number, format func(result.Number) string) cell {
	c := figure(n, format)
	c.Mood = moodOf(n)
	return c
}

// estimates draws figures with their intervals, all on one scale.
func estimates(list []result.Estimate, format func(result.Number) string) []cell {
	ends := []result.Number{0}
	for _, e := range list {
		ends = append(ends, e.Low, e.Value, e.High)
	}
	scale := spanOf(ends...)
	return each(list, func(e result.Estimate) cell {
		c := figure(e.Value, format)
		if e.Low.Defined() && e.High.Defined() {
			c.Whisker = &whisker{scale.at(e.Low), scale.at(e.Value), scale.at(e.High), scale.at(0)}
		}
		return c
	})
}

func moodOf(change result.Number) mood {
	switch {
	case change > 0:
		return good
	case change < 0:
		return bad
	default:
		return neutral
	}
}

func strategyGrid(entries []entry) *grid {
	if len(entries) == 0 {
		return nil
	}
	g := &grid{Name: "Strategy", Rows: make([]gridRow, len(entries)), Legend: true}
	ends := []result.Number{0}
	for i, e := range entries {
		g.Rows[i] = gridRow{Name: e.Name, Lead: i == 0}
		if e.Flattering {
			g.Rows[i].Tag = "flattering"
		}
		ends = append(ends, e.SharpeLow, e.Sharpe, e.SharpeHigh)
	}
	add := func(h head, cellOf func(entry) cell) {
		g.addColumn(h, each(entries, cellOf))
	}
	scale := spanOf(ends...)
	ranged := func(e entry) bool { return e.SharpeLow.Defined() && e.SharpeHigh.Defined() }
	for _, m := range measuresOf(entries) {
		add(head{m.Title, m.Meaning, m.Key}, func(e entry) cell { return figure(m.of(e), m.format) })
		if m.Key != "sharpe" || !slices.ContainsFunc(entries, ranged) {
			continue
		}
		add(head{"95% range", "Where the true Sharpe ratio may lie. If the bar crosses the upright line, it could be 0.", "sharpe_low"}, func(e entry) cell {
			c := figure(e.SharpeLow, func(low result.Number) string { return interval(low, e.SharpeHigh) })
			if ranged(e) {
				c.Whisker = &whisker{scale.at(e.SharpeLow), scale.at(e.Sharpe), scale.at(e.SharpeHigh), scale.at(0)}
			}
			return c
		})
	}
	return g
}

// addColumn adds a cell to each row, unless none of them has a figure.
func (g *grid) addColumn(h head, cells []cell) {
	if !slices.ContainsFunc(cells, func(c cell) bool { return c.Value != "" }) {
		return
	}
	g.Heads = append(g.Heads, h)
	for i, c := range cells {
		g.Rows[i].Cells = append(g.Rows[i].Cells, c)
	}
}
