// Package assay trains neural networks on market data and says whether their
// edge is real.
//
// [Run] tests a study walk-forward beside its baselines, reruns it on markets in
// which no edge can exist, and counts it among all the tries in the user's
// ledger. This package adds the files and the ledger to package pipeline, which
// does the computing; packages study and result hold what goes in and comes out.
//
// The other jobs:
//   - [Train] and [TrainTable] fit once, on one split, and diagnose the fit.
//   - [Audit] looks for leaks, and [Holdout] opens the locked dates, once.
//   - [Backtest], [BacktestScores] and [Judge] measure strategies made elsewhere.
//   - [Predict], [PredictWith] and [Export] put a model to use.
//   - [StartPaper], [ReplayPaper] and [RetrainPaper] look after paper accounts, which package live steps.
//   - [Trials] and [Recall] read the ledger.
//   - [Hedge] and [Surface] learn to hedge and price options.
//
// The package leaves the garbage collector alone, and Go's lets the heap grow to
// twice what is in use. For a study that nearly fills the memory, set GOMEMLIMIT.
package assay

import (
	"context"

	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/verdict"
)

// Options say where a job reads and writes. None but Program changes what it
// finds. The zero value uses all cores and the user's ledger, and writes no files.
type Options struct {
	Frame   *market.Frame // bars in memory, in place of the study's files
	Out     string        // the folder for the report and the other files
	Threads int
	Home    string // the ledger's folder, in place of ASSAY_HOME or the user's data folder
	// NoLedger neither counts the run nor locks any dates. It is for generated
	// markets: on real ones, a try that is not counted is a way to fool oneself.
	NoLedger bool
	Factors  []string          // files of factor returns to measure exposure to
	Program  *pipeline.Program // an outside strategy to judge, in place of the study's model
	// Fits, if not nil, may have a plan's series fitted elsewhere before it is run on
	// the real market. It returns the plan, or the plan with those fits.
	Fits func(ctx context.Context, p *pipeline.Plan, progress func(done, of int)) (*pipeline.Plan, error)
	// Surrogates, if not nil, has the errand's unit run elsewhere. What it returns is
	// asked for one draw at a time, in index order, until the test is settled.
	Surrogates func(Errand) verdict.Draw
	// Progress is told that done steps of a stage, of at most total (0 if unknown), are
	// finished. It may be called from any goroutine, but from one at a time.
	Progress func(stage string, done, total int)
}

func (o Options) progress(stage string, done, total int) {
	if o.Progress != nil {
		o.Progress(stage, done, total)
	}
}
