// Package synth generates markets whose truth is known: no edge at all, or a
// planted one of a stated size. A longer market begins with the bars of a
// shorter one, unless it is ragged.
package synth

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/assay/assay/internal/memory"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
)

// maxCells keeps a generated market within a few gigabytes.
const maxCells = 50_000_000

// Settings describes a market.
type Settings struct {
	World    string        // one of [Worlds]
	Edge     string        // one of [Edges]
	Sharpe   float64       // what an oracle earns from the edge on each symbol, a year, before costs and drift
	IC       float64       // if not 0, the size in place of Sharpe: the edge's correlation with the next return, across symbols
	Years    float64       // length, unless Bars is set
	Bars     int           // length
	Interval time.Duration // a day gives a stock's calendar; shorter bars trade round the clock
	Symbols  int
	Ragged   bool // symbols list late, delist and miss bars
	Text     bool // with headlines, which describe each bar, and foretell the next only under the edge "words"
	Seed     uint64
}

// Defaults returns ten years of one daily stock with no edge.
func Defaults() Settings {
	return Settings{World: "garch", Edge: "none", Sharpe: 1.5, Years: 10, Interval: day, Symbols: 1, Seed: 1}
}

func (s Settings) validate() error {
	err := cmp.Or(
		setting.OneOf("world", s.World, Worlds()...),
		setting.OneOf("edge", s.Edge, Edges()...),
		setting.Between("sharpe", s.Sharpe, 0, 10),
		setting.Between("ic", s.IC, 0, 0.5),
		setting.Between("years", s.Years, 0, 250),
		setting.Between("bars", s.Bars, 0, maxCells),
		setting.Between("symbols", s.Symbols, 1, 100_000),
	)
	switch {
	case err != nil:
		return err
	case s.Interval < time.Second || day%s.Interval != 0:
		return setting.Errorf("interval", "%v does not divide a day; use one such as 1d, 1h or 5m", s.Interval)
	case s.bars() < 2:
		return setting.Errorf("years", "a market needs at least 2 bars")
	case s.Text && s.bars()*s.Symbols > maxCells/20:
		return setting.Errorf("text", "headlines are written for at most %d bars in all", maxCells/20)
	case s.bars()*s.Symbols > maxCells:
		return setting.Errorf("bars", "%d bars of %d symbols pass the limit of %d in all", s.bars(), s.Symbols, maxCells)
	}
	return setting.Between("bars (in years)", float64(s.bars())/barsPerYear(s.Interval), 0, 250)
}

func (s Settings) bars() int {
	return cmp.Or(s.Bars, int(math.Round(s.Years*barsPerYear(s.Interval))))
}

// Market generates the market. Its symbols share a common factor.
func Market(s Settings) (*market.Frame, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	const perBar, perTime = 100, 40 // bytes
	if err := memory.Check("this market", float64(s.bars())*float64(perTime+perBar*s.Symbols), "ask for fewer bars or symbols"); err != nil {
		return nil, err
	}
	times, stamp := calendar(s.Interval, s.bars())
	common := make([]shock, len(times))
	rng := rand.New(rand.NewPCG(s.Seed, 0))
	for i := range common {
		common[i] = drawShock(rng, worlds[s.World])
	}
	series, strength := make([]market.Series, s.Symbols), s.strength()
	for i := range series {
		name := "SYNTH"
		if s.Symbols > 1 {
			name = fmt.Sprintf("S%0*d", len(fmt.Sprint(s.Symbols)), i+1)
		}
		series[i] = market.Series{Symbol: name, Times: times, Columns: simulate(s, strength, common, uint64(i))}
	}
	f, err := market.New(stamp, series...)
	if err == nil && s.Text {
		f.Text = headlines(f, s.Seed)
	}
	if err != nil || !s.Ragged {
		return f, err
	}
	return ragged(f, rng), nil
}

// ragged lets a third of the symbols list late and a third delist, and drops
// one bar in a hundred. The first symbol stays whole.
func ragged(f *market.Frame, rng *rand.Rand) *market.Frame {
	n := len(f.Times)
	from, to := make([]int, len(f.Symbols)), make([]int, len(f.Symbols))
	for s := range f.Symbols {
		to[s] = n
		switch s % 3 {
		case 1:
			from[s] = rng.IntN(n / 2)
		case 2:
			to[s] -= rng.IntN(n / 2)
		}
	}
	return f.Filter(func(s, cell int) bool {
		bar := int(f.Bars[cell])
		return s == 0 || bar >= from[s] && bar < to[s] && rng.IntN(100) > 0
	})
}
