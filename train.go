package assay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"runtime/debug"
	"slices"

	"github.com/assay/assay/internal/measure"
	"github.com/assay/assay/internal/parallel"
	"github.com/assay/assay/internal/usage"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/book"
	"github.com/assay/assay/market/check"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

// Train fits the study's model once, on one chronological split of the bars
// before the holdout, and says how the fit went beside its baselines. It gives
// no verdict, but the ledger counts it before its result is returned.
//
// If the files hold an order book, the model learns the mid-price's next move,
// and its signals are priced across the spread. [study.ForBooks] suits that.
func Train(ctx context.Context, s study.Study, o Options) (*result.Training, error) {
	if o.Frame == nil && book.Is(s.Data.Settings) {
		return trainBook(ctx, s, o)
	}
	r, err := withLedger(ctx, s, o, (*job).train)
	if _, unread := errors.AsType[notBars](err); unread && !errors.Is(err, fs.ErrNotExist) && !s.Data.Given() {
		err = fmt.Errorf("%w\nIf this is a ready-made table of features, name the column to predict with --label", err)
	}
	return r, err
}

func (j *job) train(ctx context.Context) (*result.Training, error) {
	if err := j.dropUnread(); err != nil {
		return nil, err
	}
	p, cut, err := j.unlockedBy(ctx, j.splitOnce)
	if err != nil {
		return nil, err
	}
	read := j.blank("train", p.Frame, p.Calendar, p.Tested)
	j.noteLock(read, p.Frame, cut)
	warnings := slices.Concat(read.Warnings, p.Warnings, check.Warnings(p.Frame, p.Columns()))
	debug.FreeOSMemory() // planning leaves a matrix behind
	trained, err := p.Train(ctx, j.watch())
	if err != nil {
		return nil, err
	}
	trained.Data, trained.Warnings = read.Data, append(warnings, trained.Warnings...)
	trained.Repeat = j.repeat("train")
	run := j.trainTry(trained, scoredHash(p), marketName(p.Frame))
	run.LastScored, run.Times = j.data.LastSource(p.Frame), p.Frame.Times[p.Tested.From+1:p.Tested.To]
	return j.conclude(ctx, trained, run, cut)
}

// dropUnread frees the columns that the study has no use for, which may be most of a database.
func (j *job) dropUnread() error {
	read, err := pipeline.Reads(j.study, j.data.Frame)
	if err != nil || j.Frame != nil { // bars in memory are the caller's
		return err
	}
	read = slices.Concat(read, market.Standard(), market.Descriptive())
	for _, f := range []*market.Frame{j.data.Frame, j.data.Whole} {
		f.Columns = slices.DeleteFunc(slices.Clone(f.Columns), func(c market.Column) bool { return !slices.Contains(read, c.Name) })
	}
	return nil
}

// splitOnce lays the study out on one split of f, unless its columns give the future away.
func (j *job) splitOnce(ctx context.Context, f *market.Frame) (*pipeline.Plan, error) {
	p, err := pipeline.NewSplit(j.study, f)
	if err != nil {
		return nil, err
	}
	return p, j.refuseLeaks(ctx, p)
}

func (o Options) watch() pipeline.Watch {
	return pipeline.Watch{Threads: parallel.Threads(o.Threads), Progress: o.progress, Meter: usage.Meter}
}

// trainTry describes a training to the ledger. rows identifies what it was scored on.
func (j *job) trainTry(t *pipeline.Trained, rows, name string) ledger.Run {
	run := ledger.Run{
		Kind: "train", Key: hash("train", j.identity(), rows), Settings: j.pool(),
		Study: j.study.TOML(), Label: t.Kind + " on " + name, Files: j.study.Data.Files,
		Seeds: []int64{j.study.Seed}, Checkpoints: t.Checkpoints, Declared: j.study.Verdict.Declared,
		Statistic: float64(t.Models[0].Validation.Loss),
	}
	for _, one := range t.Tried {
		run.Trials = append(run.Trials, ledger.Trial{Name: one.Name, Sharpe: one.Sharpe, Returns: one.Returns})
	}
	return run
}

// conclude counts a training, and only then lets its result out.
func (j *job) conclude(ctx context.Context, t *pipeline.Trained, run ledger.Run, cut ledger.Cut) (_ *result.Training, err error) {
	run = onDevice(ctx, run)
	entry := alone(run)
	switch {
	case j.market != nil:
		entry, err = j.market.Record(ctx, cut, run)
	case j.ledger != nil:
		entry, err = j.ledger.RecordTable(ctx, run)
	}
	if err != nil {
		return nil, err
	}
	r := &t.Training
	r.Format, r.Command, r.Study, r.Runs, r.Trials = result.Format, "train", run.Study, entry.Runs, entry.Trials
	r.Warnings = append([]string{}, r.Warnings...)
	r.Network = measure.Network(t.Model, r.Classes)
	files := writersOf(r, report.TrainingHTML, r.Study)
	files.addModel(t.Model)
	if err := j.fill(&r.Out, files); err != nil || j.ledger == nil {
		return r, err
	}
	none := math.NaN()
	s := ledger.Summary{Verdict: cmp.Or(string(r.Verdict), result.Trained), P: none, LedgerP: none, Sharpe: float64(r.Models[0].Sharpe), TimingRatio: none, Folder: r.Out}
	if s.Result, err = json.Marshal(r); err != nil {
		return nil, err
	}
	return r, j.ledger.Finish(context.WithoutCancel(ctx), entry, s)
}
