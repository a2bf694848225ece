package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/assay/assay"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

func (a *app) backtest() *cobra.Command {
	command := &cobra.Command{
		Use: "backtest [FILE...] --positions P.csv", Short: "Price anyone's target weights or scores",
		Long: "Price target weights, given as time,symbol,weight. Each time is the bar at whose close the\n" +
			"weight was decided: it fills on the next bar, and a bar with no row keeps the position.",
		Example: "  assay backtest META.csv --positions weights.csv --set trade.cost_bps=2\n  assay backtest prices/ --scores scores.csv --set trade.rebalance=weekly",
	}
	o := resultFlags(command, "no files")
	positions := command.Flags().String("positions", "", "the table of target weights")
	scores := command.Flags().String("scores", "", "a table of a model's scores (time,symbol,score), to build the portfolio from")
	command.MarkFlagsOneRequired("positions", "scores")
	command.MarkFlagsMutuallyExclusive("positions", "scores")
	return a.withStudy(command, func(command *cobra.Command, s study.Study) error {
		path, price := *positions, assay.Backtest
		if *scores != "" {
			path, price = *scores, assay.BacktestScores
		}
		table, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = table.Close() }()
		_, err = a.show(*o, func(o assay.Options) (*result.Result, error) {
			return price(command.Context(), s, path, table, o)
		})
		return err
	})
}
