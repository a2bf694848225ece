package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

func (a *app) judge() *cobra.Command {
	command := &cobra.Command{
		Use: "judge RETURNS.csv", Short: "Measure anyone's returns or equity curves, allowing for how many were tried",
		Long: "Measure returns or equity curves: a time column and then a column for each strategy, or a row\n" +
			"for each time and strategy. The one with the best Sharpe ratio is deflated by the count of trials.",
		Example: "  assay judge returns.csv --trials 200\n  assay judge equity.csv --factors F-F_Research_Data_5_Factors_2x3_daily.csv",
		Args:    cobra.ExactArgs(1),
	}
	o := resultFlags(command, "no files")
	var in assay.Returns
	command.Flags().IntVar(&in.Trials, "trials", 0, "how many strategies were tried in all (default: those in the file)")
	command.Flags().StringVar(&in.Values, "values", "", "returns (0.01 is 1%), percent or equity, if the numbers leave it open")
	command.Flags().Float64Var(&in.BarsPerYear, "bars-per-year", 0, "the length of a year (default: from the times)")
	command.RunE = func(command *cobra.Command, args []string) error {
		s := study.Default()
		if err := a.override(command, &s); err != nil {
			return err
		}
		if err := setting.Between("--trials", in.Trials, 0, 1e9); err != nil {
			return err
		}
		in.Path, in.Read, in.Trials = args[0], s.Data.Settings, max(in.Trials, s.Verdict.Declared)
		_, err := a.show(*o, func(o assay.Options) (*result.Result, error) { return assay.Judge(command.Context(), in, o) })
		return err
	}
	return command
}
