package cli

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/gate"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

func (a *app) run() *cobra.Command { return a.runBy(assay.Run) }

func (a *app) runBy(run func(context.Context, study.Study, assay.Options) (*result.Result, error)) *cobra.Command {
	command := &cobra.Command{
		Use: "run [FILE...]", Short: "Train walk-forward, trade beside baselines, and judge the edge",
		Example: "  assay run META.csv\n  assay run META.csv --set model.hidden=4 --set label.horizon=5\n  assay run --study study.toml --out results",
	}
	o := resultFlags(command, "a new one under assay-out")
	programFlags(command, &o.Program)
	requireEdge := command.Flags().Bool("require-edge", false, "exit with status 3 unless the verdict is edge")
	declared := command.Flags().Int("trials", 0, "tries made on this market outside assay; sets verdict.declared")
	return a.withStudy(command, func(command *cobra.Command, s study.Study) error {
		if command.Flags().Changed("trials") {
			s.Verdict.Declared = *declared
		}
		r, err := a.show(withFolder(*o), func(o assay.Options) (*result.Result, error) { return run(command.Context(), s, o) })
		if err == nil && *requireEdge && r.Verdict != result.Edge {
			return gate.Errorf("the verdict is %s, and --require-edge asks for edge", r.Verdict)
		}
		return err
	})
}

// resultFlags adds the flags of every command that gives a result.
func resultFlags(command *cobra.Command, defaultFolder string) *assay.Options {
	var o assay.Options
	command.Flags().StringVar(&o.Out, "out", "", "the folder for report.html and the other files (default: "+defaultFolder+")")
	command.Flags().StringArrayVar(&o.Factors, "factors", nil, "a file of factor returns, such as Fama and French's, to measure exposure to; repeats")
	openFlag(command)
	return &o
}

// withFolder gives a result a new folder, unless the user has named one.
func withFolder(o assay.Options) assay.Options {
	if o.Out == "" {
		o.Out = filepath.Join("assay-out", time.Now().Format("20060102-150405-")+strings.ToLower(rand.Text()[:4]))
	}
	return o
}

// show does a job and prints its result.
func (a *app) show(o assay.Options, job func(assay.Options) (*result.Result, error)) (*result.Result, error) {
	r, err := busy(a, a.toOpen(o), job)
	if err != nil {
		return nil, err
	}
	defer a.openReport(r.Out)
	return r, present(a, r, report.Terminal)
}
