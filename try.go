package assay

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/assay/assay/ledger"
	"github.com/assay/assay/market"
	"github.com/assay/assay/nn"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/stats"
)

// try describes a run to the ledger.
func (j *job) try(kind string, p *pipeline.Plan, out *pipeline.Outcome) ledger.Run {
	run := ledger.Run{
		Kind: kind, Key: hash(kind, j.identity(), scoredHash(p)), Settings: j.pool(),
		Study: j.study.TOML(), Label: out.Strategies[0].Name + " on " + marketName(p.Frame), Files: j.study.Data.Files,
		LastScored: j.data.LastSource(p.Frame), Times: p.Frame.Times[p.Tested.From+1 : p.Tested.To],
		Seeds: []int64{j.study.Seed}, Checkpoints: 1, Declared: j.study.Verdict.Declared, Statistic: out.Statistic,
	}
	if j.Program != nil { // a program can be edited under the same name
		run.Key = hash(run.Key, out.Best.Score)
	}
	for _, t := range out.Trials {
		run.Trials = append(run.Trials, ledger.Trial{Name: t.Name, Returns: t.Returns, Sharpe: stats.Sharpe(t.Returns, p.Calendar.BarsPerYear)})
	}
	return run
}

// onDevice makes a run on a GPU another try than on the CPU, since it may differ as a new seed would.
func onDevice(ctx context.Context, run ledger.Run) ledger.Run {
	if card := nn.CardUsed(ctx); card != "" {
		run.Key = hash(run.Key, card)
	}
	return run
}

// pool identifies the settings. A new seed is a new run, but no way to take them to another market unseen.
func (j *job) pool() string {
	unseeded := j.study
	unseeded.Seed = 0
	return hash(unseeded.Fingerprint()+j.textKinds(), j.programName())
}

// identity tells one strategy from another, whatever the market.
func (j *job) identity() string { return hash(j.study.Fingerprint()+j.textKinds(), j.programName()) }

// textKinds says what the study reads besides its features, which no setting of the strategy does.
func (j *job) textKinds() string {
	if j.data == nil || j.data.Frame.Text == nil {
		return ""
	}
	return fmt.Sprint(j.data.Frame.Text.HasWords(), j.data.Frame.Text.Dimensions(), j.study.Data.TextColumn, j.study.Data.ClosesAt)
}

func (j *job) programName() string {
	if j.Program == nil {
		return ""
	}
	return j.Program.Name
}

// scoredHash identifies the values that reach a score, whatever their symbols are called.
func scoredHash(p *pipeline.Plan) string {
	f, used := *p.Frame, slices.Concat(market.Standard(), market.Descriptive(), p.Columns())
	f.Symbols = nil
	f.Columns = slices.DeleteFunc(slices.Clone(f.Columns), func(c market.Column) bool { return !slices.Contains(used, c.Name) })
	return hash(f.Hash(), p.Tested)
}

func hash(parts ...any) string {
	h := sha256.New()
	fmt.Fprintln(h, parts...)
	return hex.EncodeToString(h.Sum(nil))
}

func marketName(f *market.Frame) string {
	if len(f.Symbols) == 1 {
		return f.Symbols[0]
	}
	return fmt.Sprintf("%d symbols", len(f.Symbols))
}

// alone returns the tally of a ledger that holds just this run.
func alone(run ledger.Run) ledger.Entry {
	entry := ledger.Entry{Runs: 1 + run.Declared, Trials: len(run.Trials) + run.Declared}
	for _, t := range run.Trials {
		entry.Sharpes = append(entry.Sharpes, t.Sharpe)
	}
	return entry
}
