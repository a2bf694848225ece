package assay

import (
	"fmt"
	"slices"

	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/check"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
)

// findings measures an outcome on the plan's tested bars.
func (j *job) findings(command string, p *pipeline.Plan, out *pipeline.Outcome, entry ledger.Entry) (*result.Result, error) {
	r := j.blank(command, p.Frame, p.Calendar, p.Tested)
	r.Runs, r.Trials, r.Warnings = entry.Runs, entry.Trials, append(r.Warnings, p.Warnings...)
	r.Warnings = append(r.Warnings, check.Warnings(p.Frame, p.Columns())...)
	j.noteProgram(r)
	y := measure.Yardstick{PerYear: p.Calendar.BarsPerYear, Years: p.Years(), Trials: entry.Trials, Sharpes: entry.Sharpes}
	return r, y.Outcome(r, p.Frame, p.Tested, out, j.factors, j.Threads)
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
