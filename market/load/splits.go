package load

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay/assay/market"
)

// Suspect is a gap that looks like a split that the prices do not allow for.
type Suspect struct {
	Symbol string  `json:"symbol"`
	Date   string  `json:"date"`  // of the first bar at the new price
	Gap    float64 `json:"gap"`   // its open over the close before it
	Ratio  string  `json:"ratio"` // new shares for old: "2:1"
}

func (s Suspect) String() string {
	return fmt.Sprintf("%s opened on %s at %.3g times its last close on ordinary volume, like a %s split", s.Symbol, s.Date, s.Gap, s.Ratio)
}

// refuseSuspects passes on a result unless it has suspects.
func refuseSuspects(d *Data, err error) (*Data, error) {
	if err != nil || len(d.Suspects) == 0 {
		return d, err
	}
	var message strings.Builder
	message.WriteString("the prices seem not to be adjusted for splits, which would be traded as real moves:\n")
	declarations := make([]string, len(d.Suspects))
	for i, s := range d.Suspects {
		fmt.Fprintf(&message, "  %s\n", s)
		declarations[i] = fmt.Sprintf("%q", s.Symbol+" "+s.Date+" "+s.Ratio)
	}
	fmt.Fprintf(&message, "use a file with an adjusted close, or declare them with data.splits = [%s]; "+
		"a ratio of 1:1 accepts one move as real, and data.accept_gaps = true accepts all", strings.Join(declarations, ", "))
	return nil, errors.New(message.String())
}

// A splitRatio is new shares for old.
type splitRatio struct{ after, before int }

func (r splitRatio) value() float64 { return float64(r.after) / float64(r.before) }

// nearestSplit returns the usual ratio that is near v, if there is one. At a
// slack of 1, a day's ordinary move can come on top of the split.
func nearestSplit(v, slack float64) (splitRatio, bool) {
	if 0.7 < v && v < 1.43 {
		return splitRatio{}, false
	}
	size := max(v, 1/v)
	best, tolerance := splitRatio{3, 2}, 0.03
	for _, n := range []int{2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100} {
		if math.Abs(size/float64(n)-1) < math.Abs(size/best.value()-1) {
			best, tolerance = splitRatio{n, 1}, 0.07
		}
	}
	near := math.Abs(size/best.value()-1) <= tolerance*slack
	if v < 1 {
		best = splitRatio{best.before, best.after}
	}
	return best, near
}

// findSuspects notes the overnight gaps that are near a split's ratio, came on
// ordinary volume, and are not among the known splits.
func (a *adjuster) findSuspects(h *history, known map[int]float64) {
	if a.settings.AcceptGaps {
		return
	}
	for i := 1; i < len(h.close); i++ {
		if gap := h.gap(i); 0.7 < gap && gap < 1.43 {
			continue
		}
		if suspect, telling, ok := h.suspect(i, known); telling {
			a.suspects = append(a.suspects, suspect)
		} else if ok {
			a.hidden.add(func() string { return h.place(i) })
		}
	}
}

// SuspectsAfter returns the gaps after t that look like splits, in bars that
// should allow for them already. It counts those that may as well be real moves.
func SuspectsAfter(f *market.Frame, s Settings, t market.Time) (suspects []Suspect) {
	if s.AcceptGaps {
		return nil
	}
	a := adjuster{settings: s}
	a.declared, _ = s.declaredSplits()
	for symbol := range f.Symbols {
		h := historyOf(f, symbol)
		known := a.declaredFor(h)
		for i := max(f.CellFrom(symbol, f.BarFrom(t+1))-f.Starts[symbol], 1); i < len(h.close); i++ {
			if suspect, _, ok := h.suspect(i, known); ok {
				suspects = append(suspects, suspect)
			}
		}
	}
	return suspects
}

// suspect reports whether the gap before bar i looks like a split, and whether
// the bars are full enough to tell that from a real move.
func (h *history) suspect(i int, known map[int]float64) (s Suspect, telling, ok bool) {
	gap := h.gap(i)
	ratio, near := nearestSplit(1/gap, 1)
	if _, declared := known[i]; declared || !near || h.time(i).Midnight() == h.time(i-1).Midnight() {
		return s, false, false
	}
	if !fitsSplit(h.close[i]/h.close[i-1], ratio.value()) { // only the open is off: a bad print
		return s, false, false
	}
	// News multiplies volume; a split only counts the usual trade in smaller shares.
	const newsworthy = 2.5
	surge := h.volumeSurge(i)
	if surge > newsworthy*max(ratio.value(), 1) {
		return s, false, false
	}
	s = Suspect{h.symbol, h.time(i).UTC().Format("2006-01-02"), gap, fmt.Sprintf("%d:%d", ratio.after, ratio.before)}
	return s, h.hasOpen(i) && (!math.IsNaN(surge) || ratio.after+ratio.before != 5), true // 3:2 is too like a real move
}

// volumeSurge returns bar i's volume over the median of those before it, or NaN.
// Within a day it compares first bars only, because the open is always busy.
func (h *history) volumeSurge(i int) float64 {
	const days, furthest = 20, 30_000
	if h.volume == nil {
		return math.NaN()
	}
	var usual []float64
	for j := i - 1; j >= max(i-furthest, 0) && len(usual) < days; j-- {
		if h.volume[j] > 0 && (j == 0 || h.time(j).Midnight() != h.time(j-1).Midnight()) {
			usual = append(usual, h.volume[j])
		}
	}
	if len(usual) == 0 {
		return math.NaN()
	}
	slices.Sort(usual)
	return h.volume[i] / usual[len(usual)/2]
}
