package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/assay/assay/result"
)

// All charts but those against time are drawn as SVG, so they need no script.
// Every place and size is a share of the chart, counted from its lower left corner.

// caption introduces a chart.
type caption struct {
	Title, Lede string // both empty if the section has said it all
	Alt         string // the chart in words
}

// box is a rectangle on a chart.
type box struct {
	Left, Top, Width, Height float64
	Mood                     mood
}

// plot is lines and dots between two axes.
type plot struct {
	caption
	XName, YName string
	X, Y         []tick
	Lines        []line
	Dots         []dot
	Keys         []key
}

// line and key share a Look, which is a class of the style sheet.
type (
	line struct{ Look, Path string }
	key  struct{ Look, Name string }
)

type dot struct {
	X, Y              float64
	Look, Title, Text string
}

// draw adds a line through points whose places are shares. An undefined one breaks it.
func (p *plot) draw(look string, xs, ys []float64) {
	var path strings.Builder
	move := "M"
	for i, y := range ys {
		if math.IsNaN(xs[i] + y) {
			move = "M"
			continue
		}
		path.WriteString(move + strconv.FormatFloat(100*xs[i], 'f', 2, 64) + " " + strconv.FormatFloat(100*(1-y), 'f', 2, 64))
		move = "L"
	}
	p.Lines = append(p.Lines, line{look, path.String()})
}

// places returns where each value lies, or NaN if it is undefined.
func (s span) places(values []result.Number) []float64 {
	places := make([]float64, len(values))
	for i, v := range values {
		if places[i] = s.at(v); !v.Defined() {
			places[i] = math.NaN()
		}
	}
	return places
}

// barChart is figures as bars from 0, green above it and red below.
type barChart struct {
	caption
	Bars    []bar
	Ticks   []tick
	Crowded bool // the bars are too narrow to carry their figures
}

type bar struct {
	Value       result.Number
	Name, Label string // in full, and on the axis, where it may be empty
	Note        string // under the label

	box
	Middle, Tip float64
	Figure      string
}

// A unit says how figures are written, on bars and on their axis.
type unit struct {
	format func(result.Number) string
	scale  float64
	suffix string
}

var (
	gains  = unit{gain, 100, "%"}
	ratios = unit{Ratio, 1, ""}
)

// drawBars places bars that have only their values and names. It is nil if there are none.
func drawBars(c caption, u unit, bars []bar) *barChart {
	if len(bars) == 0 {
		return nil
	}
	const mostFigures = 20
	scale := spanOf(append(each(bars, func(b bar) result.Number { return b.Value }), 0)...).padded(0.14)
	slot, zero := 1/float64(len(bars)), scale.at(0)
	width := min(0.68*slot, 0.11)
	for i := range bars {
		b := &bars[i]
		b.Middle, b.Tip, b.Figure = (float64(i)+0.5)*slot, zero, u.format(b.Value)
		if b.Value.Defined() {
			b.Tip = scale.at(b.Value)
		}
		b.box = box{b.Middle - width/2, max(b.Tip, zero), width, math.Abs(b.Tip - zero), moodOf(b.Value)}
	}
	if c.Alt == "" {
		c.Alt = c.Title + ". " + strings.Join(each(bars, func(b bar) string { return b.Name + ": " + b.Figure }), "; ") + "."
	}
	return &barChart{c, bars, scale.ticks(6, u.scale, u.suffix), len(bars) > mostFigures}
}

func each[From, To any](items []From, of func(From) To) []To {
	list := make([]To, len(items))
	for i, item := range items {
		list[i] = of(item)
	}
	return list
}
