package pipeline

import (
	"math"

	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/market"
	"github.com/assay/assay/split"
	"github.com/assay/assay/trade"
)

// picks holds, for each window, the trial that did best on the windows before
// it. The first window has nothing to go on, and takes the first trial.
type picks struct {
	plan     *Plan
	frame    *market.Frame
	list     []pick
	contest  bool      // whether there is more than one trial
	forecast *forecast // pieced together from the picks' own
}

type pick struct {
	bars   split.Range
	trial  *trial
	fit    fit
	record float64 // its timing ratio up to the window's first decision
}

func (p *Plan) newPicks(f *market.Frame, contest bool) *picks {
	picked := &picks{plan: p, frame: f, contest: contest}
	for _, bars := range p.windows {
		picked.list = append(picked.list, pick{bars: bars, record: math.Inf(-1)})
	}
	if n := f.Cells(); contest {
		picked.forecast = &forecast{
			signals: trade.Signals{Score: market.Missing(n), Volatility: market.Missing(n)},
			score:   market.Missing(n), outcome: make([]float32, n),
		}
	}
	return picked
}

func (p *picks) consider(pool *parallel.Pool, t *trial, fc *forecast) {
	records := make([]float64, len(p.list))
	if p.contest {
		pool.Each(len(records), func(k int) {
			earlier := split.Range{From: p.list[0].bars.From, To: p.list[k].bars.From + 1}
			records[k] = p.plan.timingRatio(p.frame, t.backtest(p.frame, fc, earlier))
		})
	}
	for k, record := range records {
		w := &p.list[k]
		if record <= w.record {
			continue
		}
		if w.trial, w.record = t, record; fc.fits != nil {
			w.fit = fc.fits[k]
		}
		p.take(t, fc, w.bars)
	}
}

func (p *picks) take(t *trial, fc *forecast, bars split.Range) {
	if !p.contest {
		p.forecast = fc
		return
	}
	for s := range p.frame.Symbols {
		a, b := p.frame.CellFrom(s, bars.From), p.frame.CellFrom(s, bars.To)
		copy(p.forecast.signals.Score[a:b], t.signals(fc).Score[a:b])
		copy(p.forecast.signals.Volatility[a:b], fc.signals.Volatility[a:b])
		copy(p.forecast.score[a:b], fc.score[a:b])
		copy(p.forecast.outcome[a:b], fc.outcome[a:b])
	}
}

// traded runs the picks on one account, which pays for each change of trial.
func (p *picks) traded(name string) Traded {
	whole := *p.list[0].trial
	if p.contest {
		var stages []trade.Stage
		for _, w := range p.list {
			stages = append(stages, trade.Stage{From: w.bars.From, Policy: w.trial.policy, Settings: w.trial.study.Trade})
		}
		whole.policy, whole.study.Trade.Portfolio = trade.Staged(stages), trade.Each // the signals are chosen already
	}
	return whole.traded(name, p.frame, p.forecast, split.Range{From: p.plan.Tested.From, To: len(p.frame.Times)})
}

func (p *picks) windows() (list []Window) {
	for _, w := range p.list {
		list = append(list, Window{Train: w.fit.bars, Test: w.bars, Trial: w.trial.name, Embargo: w.trial.study.Split.Embargo})
	}
	return list
}
