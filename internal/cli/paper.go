package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/atomicfile"
	"github.com/assay/assay/internal/gate"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/live"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

func (a *app) paper() *cobra.Command {
	command := &cobra.Command{
		Use: "paper", Short: "Trade a study on paper, with a monitor and a kill-switch",
		Long:    "Trade a study on paper, through the backtest's own code. assay trades no real money.",
		Example: "  assay paper start meta --study study.toml\n  assay paper step meta\n  assay paper status meta",
		Args:    cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(a.paperStart(), a.paperStep(), a.paperRun(), a.paperStatus(), a.paperRetrain(), a.paperReplay(), a.paperList())
	return command
}

func (a *app) paperStart() *cobra.Command {
	command := &cobra.Command{
		Use: "start NAME [FILE...]", Short: "Show the checklist, fix the limits and make the first decision", Args: cobra.MinimumNArgs(1),
		Example: "  assay paper start meta --study study.toml\n  assay paper start meta META.csv --source yahoo --max-drawdown 0.15",
	}
	var p assay.Paper
	flags := command.Flags()
	flags.StringVar(&p.Source, "source", "", "fetch new bars from this service (default: read the study's files)")
	broker := flags.String("broker", "simulated", "simulated, or alpaca for Alpaca's paper service")
	flags.Float64Var(&p.Capital, "capital", 0, "the money to use at Alpaca (default: all of the paper account's)")
	flags.Float64Var(&p.Limits.Drawdown, "max-drawdown", 0, "halt after this fall from the peak, such as 0.15 (default: from the backtest)")
	flags.Float64Var(&p.Limits.ICYears, "ic-years", 0, "set the IC's alarm to one false alarm in this many years (default 20)")
	flags.Float64Var(&p.Limits.SlippageBps, "max-slippage", 0, "halt if fills are this many basis points worse than the backtest's (default: from its costs)")
	stale := flags.String("max-stale", "", "halt if the newest bar is this old, such as 7d or 90m (default: from the market's calendar)")
	start := a.withStudy(command, func(command *cobra.Command, s study.Study) error {
		if err := setting.OneOf("--broker", *broker, "simulated", "alpaca"); err != nil {
			return err
		}
		for name, zero := range map[string]bool{
			"capital": p.Capital == 0, "max-drawdown": p.Limits.Drawdown == 0, "ic-years": p.Limits.ICYears == 0,
			"max-slippage": p.Limits.SlippageBps == 0,
		} {
			if zero && flags.Changed(name) { // which would pass for the default
				return setting.Errorf("--"+name, "0 is out of range; give a positive value, or leave the flag out")
			}
		}
		if flags.Changed("max-stale") {
			length, err := setting.ParseLength("--max-stale", *stale)
			if err != nil {
				return err
			}
			p.Limits.Stale = length.Duration()
		}
		p.Alpaca = *broker == "alpaca"
		status, err := busy(a, assay.Options{}, func(o assay.Options) (*result.Paper, error) { return assay.StartPaper(command.Context(), s, p, o) })
		if err != nil {
			return err
		}
		return present(a, status, report.Paper)
	}).RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		p.Name = args[0]
		return start(command, args[1:])
	}
	return command
}

// fixedStudy refuses the flags that change a study, for a command on an account that has its own.
func (a *app) fixedStudy(command *cobra.Command, _ []string) error {
	if len(a.sets) > 0 || command.Flags().Changed("seed") {
		return setting.Errorf("--set", "an account's study and limits are fixed when it starts; start another to change them")
	}
	return nil
}

// withAccount runs a command on the account that its first argument names.
func (a *app) withAccount(command *cobra.Command, run func(command *cobra.Command, account *live.Account, files []string) error) *cobra.Command {
	command.PreRunE = a.fixedStudy
	command.RunE = func(command *cobra.Command, args []string) error {
		account, err := live.Open(command.Context(), live.Env{Threads: a.threads}, args[0])
		if err != nil {
			return err
		}
		return errors.Join(run(command, account, args[1:]), account.Close())
	}
	return command
}

func halted(account string, h *result.Halt) error {
	if h == nil {
		return nil
	}
	return gate.Errorf("paper account %s is halted by its %s limit", account, h.Limit)
}

func (a *app) paperStep() *cobra.Command {
	command := &cobra.Command{
		Use: "step NAME [FILE...]", Short: "Trade the bars that have finished since the last step", Args: cobra.MinimumNArgs(1),
		Example: "  assay paper step meta",
		Long: "Trade the bars that have finished since the last step: those in FILE, or else those of the account's own source.\n" +
			"It is safe to call at any time, and exits with status 3 while the account is halted.",
	}
	accept := command.Flags().Bool("accept-gaps", false, "take new gaps that look like splits as real moves")
	return a.withAccount(command, func(command *cobra.Command, account *live.Account, files []string) error {
		account.Study.Data.AcceptGaps = account.Study.Data.AcceptGaps || *accept
		step, err := account.Step(command.Context(), files...)
		if step == nil {
			return err
		}
		return errors.Join(err, a.showStep(step, err), halted(account.Name, step.Halt))
	})
}

func (a *app) showStep(step *result.Step, failure error) error {
	if failure != nil {
		step.Error = failure.Error()
	}
	return present(a, step, report.Step)
}

func (a *app) paperRun() *cobra.Command {
	return a.withAccount(&cobra.Command{
		Use: "run NAME [FILE...]", Short: "Step on the market's schedule until stopped or halted", Args: cobra.MinimumNArgs(1),
		Example: "  assay paper run meta",
	}, func(command *cobra.Command, account *live.Account, files []string) error {
		first := true
		last, err := account.Run(command.Context(), func(step *result.Step, err error) {
			if err != nil {
				a.warn([]string{err.Error()})
			}
			if step != nil && !a.json && (first || step.Bars > 0 || step.Halt != nil) {
				_ = a.showStep(step, nil) // a closed terminal is no reason to stop trading
			}
			first = false
		}, files...)
		if err == nil && a.json {
			err = a.showStep(last, nil)
		}
		if err != nil {
			return err
		}
		return halted(account.Name, last.Halt)
	})
}

func (a *app) paperStatus() *cobra.Command {
	command := &cobra.Command{Use: "status NAME", Short: "Compare an account with its backtest and its limits", Args: cobra.ExactArgs(1), Example: "  assay paper status meta"}
	out := command.Flags().String("out", "assay-out", "the folder for the page, paper-NAME.html")
	return a.withAccount(command, func(command *cobra.Command, account *live.Account, _ []string) error {
		status, err := account.Status(command.Context())
		if err != nil {
			return err
		}
		if status.Out, err = filepath.Abs(filepath.Join(*out, "paper-"+account.Name+".html")); err == nil {
			err = os.MkdirAll(filepath.Dir(status.Out), 0o777)
		}
		if err == nil {
			err = atomicfile.Write(status.Out, func(w io.Writer) error { return report.PaperHTML(w, status) })
		}
		if err != nil {
			status.Out, status.Warnings = "", append(status.Warnings, "The page was not written: "+err.Error())
		}
		return errors.Join(present(a, status, report.Paper), halted(account.Name, status.Halt))
	})
}

func (a *app) paperRetrain() *cobra.Command {
	var how assay.Retrain
	command := &cobra.Command{
		Use: "retrain NAME", Short: "Refit on recent bars; switch, or lift a halt, only if that shows an edge", Args: cobra.ExactArgs(1), PreRunE: a.fixedStudy,
		Example: "  assay paper retrain meta",
		RunE: func(command *cobra.Command, args []string) error {
			r, err := busy(a, assay.Options{}, func(o assay.Options) (*result.Retraining, error) {
				return assay.RetrainPaper(command.Context(), args[0], how, o)
			})
			if err != nil {
				return err
			}
			return errors.Join(present(a, r, report.Retraining), halted(r.Account, r.Halt))
		},
	}
	command.Flags().StringVar(&how.From, "from", "", "the first date to refit on (default: enough to test five years)")
	command.Flags().BoolVar(&how.Locked, "spend-holdout", false, "use recent bars that are still locked, which spends the holdout for good")
	return command
}

func (a *app) paperReplay() *cobra.Command {
	command := &cobra.Command{
		Use: "replay [FILE...]", Short: "Feed history to a paper account, and compare it with the backtest",
		Example: "  assay paper replay META.csv\n  assay paper replay --study study.toml --bars 300 --json",
	}
	var how assay.Replay
	command.Flags().IntVar(&how.Bars, "bars", 0, "replay only this many of the last bars (default: all that are tested)")
	command.Flags().StringVar(&how.Keep, "keep", "", "keep the replay as an account of this name, from which it goes on if interrupted")
	command.Flags().BoolVar(&how.Locked, "spend-holdout", false, "go on into the locked dates, which spends them for good")
	return a.withStudy(command, func(command *cobra.Command, s study.Study) error {
		r, err := busy(a, assay.Options{}, func(o assay.Options) (*result.Replay, error) { return assay.ReplayPaper(command.Context(), s, how, o) })
		if err == nil {
			err = present(a, r, report.Replay)
		}
		if err == nil && r.Mismatches > 0 {
			return gate.Errorf("the replay differs from the backtest, so live results would too")
		}
		return err
	})
}

func (a *app) paperList() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the paper accounts", Args: cobra.NoArgs,
		Example: "  assay paper list",
		RunE: func(command *cobra.Command, _ []string) error {
			list, err := live.List(command.Context(), live.Env{})
			if err != nil {
				return err
			}
			return present(a, list, report.Accounts)
		},
	}
}
