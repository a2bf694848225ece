package assay

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay/assay/hedge"
	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/check"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

// Hedge learns to hedge the option of the study's [hedge] table: on paths
// resampled from its bars if it has any, and otherwise on simulated ones. It
// keeps off the holdout. It claims no edge, so the ledger does not count it.
func Hedge(ctx context.Context, s study.Study, o Options) (*result.Hedge, error) {
	r := &result.Hedge{Format: result.Format, Command: "hedge", Notes: []string{}}
	if err := checkOut(o.Out); err != nil {
		return nil, err
	}
	var bars *market.Frame
	var err error
	if o.Frame != nil || len(s.Data.Files) > 0 {
		bars, err = withLedger(ctx, s, o, func(j *job, ctx context.Context) (*market.Frame, error) {
			s = j.study
			return j.barsToResample(ctx, r)
		})
		if err != nil {
			return nil, err
		}
	}
	found, err := hedge.Run(ctx, s.Hedge, bars, s.Seed, o.Threads)
	if err != nil {
		return nil, err
	}
	found.Warnings = append(found.Warnings, r.Warnings...)
	r.Result, r.Study = *found, s.TOML()
	return r, o.fill(&r.Out, writersOf(r, report.HedgeHTML, r.Study))
}

// barsToResample returns the bars before the holdout, and tells r of them.
func (j *job) barsToResample(ctx context.Context, r *result.Hedge) (*market.Frame, error) {
	f, cut, err := j.beforeHoldout(ctx)
	if err != nil {
		return nil, err
	}
	r.Notes = append(r.Notes, j.data.Notes()...)
	from := j.data.Whole.Stamp.Format(cut.At)
	if len(f.Times) == 0 {
		return nil, fmt.Errorf("all the bars lie in the holdout of %s, locked from %s; give earlier ones", cut.Symbol, from)
	}
	if kept := len(j.data.Frame.Times) - len(f.Times); kept > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("The last %s, from %s, are the holdout and were not used.", phrase.Plural(kept, "bar"), from))
	}
	r.Warnings = slices.Concat(j.data.Warnings, check.Warnings(f, nil))
	return f, nil
}
