package report

import (
	"math"

	"github.com/assay/assay/result"
)

// span is a range of values along an axis. Both ends are undefined if it holds none.
type span struct{ low, high result.Number }

// spanOf returns the range of the values that are defined.
func spanOf(values ...result.Number) span {
	s := span{result.Undefined(), result.Undefined()}
	for _, v := range values {
		switch {
		case !v.Defined():
		case !s.low.Defined():
			s = span{v, v}
		default:
			s = span{min(s.low, v), max(s.high, v)}
		}
	}
	return s
}

func (s span) text() string { return interval(s.low, s.high) }

// padded adds a share of the range at each end, and gives a single value some room.
func (s span) padded(share result.Number) span {
	room := share * (s.high - s.low)
	if room < 1e-6 {
		room = 0.1
	}
	return span{s.low - room, s.high + room}
}

// at returns where v lies, from 0 at the low end to 1 at the high.
func (s span) at(v result.Number) float64 {
	share := (v - s.low) / (s.high - s.low)
	if !share.Defined() {
		return 0.5
	}
	return float64(min(max(share, 0), 1))
}

// tick is a labelled place on an axis.
type tick struct {
	At    float64 // as from span.at
	Label string
	Zero  bool
}

// ticks marks at most n+1 round values, labelled in units of 1/scale.
func (s span) ticks(n int, scale float64, unit string) []tick {
	rough := float64(s.high-s.low) / float64(n)
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{2, 2.5, 2} { // 1, 2, 5, 10
		if step < rough {
			step *= factor
		}
	}
	decimals := max(0, -int(math.Floor(math.Log10(step*scale)+1e-9)))
	var ticks []tick
	for i := range n + 1 {
		if v := result.Number((math.Ceil(float64(s.low)/step) + float64(i)) * step); v <= s.high {
			ticks = append(ticks, tick{s.at(v), fixed(v*result.Number(scale), decimals) + unit, v == 0})
		}
	}
	return ticks
}
