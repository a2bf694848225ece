package assay

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/check"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
)

// findings measures an outcome on the plan's tested bars, and looks inside the subject's
// models. The bars from holdout on are locked, or have just been opened.
func (j *job) findings(ctx context.Context, command string, p *pipeline.Plan, out *pipeline.Outcome, entry ledger.Entry, holdout int) (*result.Result, error) {
	r := j.blank(command, p.Frame, p.Calendar, p.Tested)
	r.Runs, r.Trials, r.Warnings = entry.Runs, entry.Trials, append(r.Warnings, p.Warnings...)
	r.Warnings = append(r.Warnings, check.Warnings(p.Frame, p.Columns())...)
	j.noteProgram(r)
	y := measure.Yardstick{PerYear: p.Calendar.BarsPerYear, Years: p.Years(), Trials: entry.Trials, Sharpes: entry.Sharpes}
	units, each := p.Divide(j.Threads)
	pool := parallel.NewPool(units * each) // as many as there is memory for
	var unmeasured, unprobed error
	pool.Do(func() { unmeasured = y.Outcome(r, p.Frame, p.Tested, out, j.factors, pool) }, func() {
		var probe *pipeline.Probe
		probe, unprobed = p.Probe(ctx, out)
		r.Model = measure.Model(probe, out.Model)
	})
	if r.Repeat = j.repeat(r.Command, programFlags(r.Program)...); r.Timeline != nil {
		r.Timeline.Holdout = measure.Period(j.data.Frame, holdout, len(j.data.Frame.Times))
	}
	return r, cmp.Or(unmeasured, unprobed)
}

// blank returns a result that says only what was read and what will be scored.
func (j *job) blank(command string, f *market.Frame, calendar market.Calendar, tested split.Range) *result.Result {
	r := &result.Result{
		Format: result.Format, Command: command, BarsPerYear: calendar.BarsPerYear, PBO: result.Undefined(),
		Warnings: append([]string{}, j.data.Warnings...), Study: j.study.TOML(),
		Costs: &result.Costs{BPS: j.study.Trade.CostBps, Fills: "the next open"},
		Data: result.Data{
			Symbols: f.Symbols, Interval: calendar.String(), Bars: f.Cells(), From: f.When(0), To: f.When(len(f.Times) - 1),
			ScoredFrom: f.When(tested.From + 1), ScoredTo: f.When(tested.To - 1), ScoredYears: f.Years(calendar, tested.From, tested.To-1),
			Files: []string{}, Notes: j.data.Notes(),
		},
	}
	if f.Column(market.Open) == nil {
		r.Costs.Fills = "the next close"
	}
	for _, source := range j.data.Sources {
		r.Data.Files = append(r.Data.Files, source.Path)
	}
	r.Data.Files = slices.Compact(r.Data.Files)
	for bar := tested.From + 1; bar < tested.To; bar++ {
		r.Times = append(r.Times, f.When(bar))
	}
	return r
}

// noteLock says what the holdout kept from a run that saw f.
func (j *job) noteLock(r *result.Result, f *market.Frame, cut ledger.Cut) {
	switch locked := j.data.Frame.Cells() - f.Cells(); {
	case locked > 0:
		r.Data.LockedFrom, r.Data.LockedBars = j.data.Whole.Stamp.Format(cut.At), locked
	case cut.Spent != nil:
		r.Data.Notes = append(r.Data.Notes, fmt.Sprintf("No dates are locked: the holdout was %s.", cut.Spent))
	case j.ledger != nil && j.study.Split.Holdout == 0:
		r.Warnings = append(r.Warnings, "With split.holdout = 0 every date was used, and the holdout of this series is spent for good.")
	}
}
