package assay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/assay/assay/internal/gate"
	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/split"
	"github.com/assay/assay/stats"
	"github.com/assay/assay/study"
	"github.com/assay/assay/verdict"
)

// Holdout scores one study on the locked dates, and spends them for good. The
// walk-forward simply goes on into them, refits included. Asking again for the
// same study returns the stored answer; any other study is refused, with an
// error that wraps a [ledger.SpentError].
func Holdout(ctx context.Context, s study.Study, o Options) (*result.Result, error) {
	if o.NoLedger {
		return nil, errors.New("without a ledger no dates are locked")
	}
	r, err := withLedger(ctx, s, o, (*job).holdout)
	if _, spent := errors.AsType[*ledger.SpentError](err); spent {
		err = gate.Errorf("%w", err)
	}
	return r, err
}

// answer is what the ledger keeps of an opening: the result, and the series that its JSON leaves out.
type answer struct {
	Result  *result.Result `json:"result"`
	Study   string         `json:"study"`
	Times   []string       `json:"times"`
	Returns [][]float64    `json:"returns"`
}

func (j *job) holdout(ctx context.Context) (*result.Result, error) {
	look, err := j.market.Holdout(ctx, j.identity(), j.study.Split.Holdout)
	if err != nil {
		return nil, err
	}
	if look.Answer != nil {
		r, err := storedAnswer(look.Answer)
		if err != nil {
			return nil, err
		}
		return r, j.writeStored(r)
	}
	p, out, r, err := j.scoreLocked(ctx, look)
	if err != nil {
		return nil, err
	}
	kept := answer{Result: r, Study: r.Study, Times: r.Times}
	for _, s := range r.Strategies {
		kept.Returns = append(kept.Returns, s.Returns)
	}
	text, err := json.Marshal(kept)
	if err != nil {
		return nil, err
	}
	opening := j.try("holdout", p, out)
	opening.Settings = j.identity() // the answer is this very seed's
	entry, err := j.market.Open(ctx, look, opening, text)
	if err != nil {
		return nil, err
	}
	if err := j.deliver(ctx, entry, r, p.Frame, out, ledger.Summary{Verdict: r.Holdout.Outcome, P: math.NaN(), LedgerP: math.NaN()}); err != nil {
		return nil, fmt.Errorf("%w. The holdout is spent and the ledger has its answer: once that is put right, the same command shows it", err)
	}
	return r, nil
}

// writeStored writes a stored answer's files. The ledger keeps no trades, predictions
// or model, so if the folder is that of the opening, its copies of those stay.
func (o Options) writeStored(r *result.Result) error {
	files := writersOfRun(r, nil, nil)
	var returns bytes.Buffer
	written, err := os.ReadFile(filepath.Join(o.Out, "returns.csv"))
	if o.Out == "" || err != nil || writeReturns(&returns, r) != nil || !bytes.Equal(written, returns.Bytes()) {
		return o.fill(&r.Out, files)
	}
	return o.replace(&r.Out, files)
}

// scoreLocked returns the plan and its outcome narrowed to the locked dates, and their result.
func (j *job) scoreLocked(ctx context.Context, look ledger.Look) (*pipeline.Plan, *pipeline.Outcome, *result.Result, error) {
	const fewestBars = 20
	p, err := j.plan(ctx, j.data.Frame)
	if err != nil {
		return nil, nil, nil, err
	}
	f, cut := p.Frame, len(j.data.Before(look.Cut).Times)
	if cut-p.Tested.From < fewestBars || p.Tested.To-cut < fewestBars {
		return nil, nil, nil, fmt.Errorf("the holdout starts on %s, and scoring it needs %d tested bars on each side, not %d before and %d after; give the whole file. It is still locked",
			j.data.Whole.Stamp.Format(look.Cut), fewestBars, max(cut-p.Tested.From, 0), p.Tested.To-cut)
	}
	whole, err := j.fit(ctx, p)
	if err != nil {
		return nil, nil, nil, err
	}
	fresh := func(symbol int) bool { return slices.Contains(look.Fresh, f.Symbols[symbol]) }
	before := whole.Replay(f, split.Range{From: p.Tested.From, To: cut}, fresh)
	p.Tested.From = cut - 1 // whose close is where the first locked return starts
	out := whole.Replay(f, p.Tested, fresh)
	if err := j.vetLocked(ctx, p, *out, whole.Best.Score); err != nil {
		return nil, nil, nil, err
	}

	r, err := j.findings(ctx, "holdout", p, out, ledger.Entry{}, cut)
	if err != nil {
		return nil, nil, nil, err
	}
	r.Holdout = verdict.Holdout(out.Statistic, out.Best.FairTimingRatio(f, p.Calendar.BarsPerYear), before.Statistic, p.Years())
	for _, left := range look.LeftOut {
		r.Holdout.LeftOut = append(r.Holdout.LeftOut, left.Symbol)
	}
	return p, out, r, nil
}

func storedAnswer(text []byte) (*result.Result, error) {
	var stored struct{ Result json.RawMessage }
	_ = json.Unmarshal(text, &stored) // damage shows below
	if err := checkFormat("the ledger's answer for this holdout", stored.Result); err != nil {
		return nil, err
	}
	var kept answer
	if err := json.Unmarshal(text, &kept); err != nil || kept.Result == nil || kept.Result.Holdout == nil || len(kept.Returns) != len(kept.Result.Strategies) {
		return nil, errors.Join(errors.New("the ledger's answer for this holdout is damaged"), err)
	}
	r := kept.Result
	r.Study, r.Times, r.Holdout.Stored = kept.Study, kept.Times, true
	for i, returns := range kept.Returns {
		r.Strategies[i].Returns, r.Strategies[i].Equity = returns, stats.Equity(returns)
	}
	if len(r.Strategies) > 0 {
		r.Course = measure.Yardstick{PerYear: r.BarsPerYear}.Course(r.Times, r.Strategies[0])
	}
	return r, nil
}
