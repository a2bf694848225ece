package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/ledger"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

func (a *app) trials() *cobra.Command {
	command := &cobra.Command{
		Use: "trials [FILE...]", Short: "List, show and compare the runs in the ledger",
		Long:    "List the runs in the ledger and the locked dates: all of them, or those of the series in the files.",
		Example: "  assay trials\n  assay trials META.csv --open\n  assay trials show 3\n  assay trials compare 3 5",
		Args:    cobra.ArbitraryArgs,
	}
	listPage := a.comparisonFlags(command)
	command.RunE = func(command *cobra.Command, files []string) error {
		s := study.Default(files...)
		if err := a.override(command, &s); err != nil {
			return err
		}
		found, err := assay.Trials(command.Context(), s.Data.Settings, assay.Options{})
		if err != nil {
			return err
		}
		if err := a.print(found, func() error { return report.Ledger(a.stdout, found, a.style()) }); err != nil {
			return err
		}
		return listPage(func() (*result.Comparison, error) {
			return assay.Recall(command.Context(), latest(found.Runs), assay.Options{})
		})
	}
	compare := &cobra.Command{
		Use: "compare ID ID...", Short: "Put runs side by side, with the keys that differ", Args: cobra.MinimumNArgs(2),
		Example: "  assay trials compare 3 5\n  assay trials compare 3 5 8 --open",
	}
	comparePage := a.comparisonFlags(compare)
	compare.RunE = recalling(func(c *result.Comparison) error {
		if err := a.print(c, func() error { return report.Comparison(a.stdout, c, a.style()) }); err != nil {
			return err
		}
		return comparePage(func() (*result.Comparison, error) { return c, nil })
	})
	command.AddCommand(&cobra.Command{
		Use: "show ID", Short: "Show a run's result and study", Args: cobra.ExactArgs(1),
		Example: "  assay trials show 3",
		RunE: recalling(func(c *result.Comparison) error {
			return a.print(c.Runs[0], func() error { return report.Record(a.stdout, c.Runs[0], a.style()) })
		}),
	}, compare)
	return command
}

// latest returns the numbers of as many runs as a page can hold, oldest first.
func latest(newestFirst []result.Run) (ids []int64) {
	const most = 200
	for _, r := range slices.Backward(newestFirst[:min(len(newestFirst), most)]) {
		ids = append(ids, r.ID)
	}
	return ids
}

// recalling returns a command that shows the runs whose numbers are its arguments.
func recalling(show func(*result.Comparison) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) (err error) {
		ids := make([]int64, len(args))
		for i, arg := range args {
			if ids[i], err = strconv.ParseInt(arg, 10, 64); err != nil {
				return setting.Errorf("", "%q is not the number of a run; `assay trials` lists them", arg)
			}
		}
		c, err := assay.Recall(command.Context(), ids, assay.Options{})
		if errors.Is(err, ledger.ErrNoRun) {
			return fmt.Errorf("%w; `assay trials` lists them", err)
		} else if err != nil {
			return err
		}
		return show(c)
	}
}
