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
		Use: "backtest [FILE...] --positions P.csv", Short: "Price anyone's target weights",
		Long: "Price target weights, given as time,symbol,weight. Each time is the bar at whose close the\n" +
			"weight was decided: it fills on the next bar, and a bar with no row keeps the position.",
		Example: "  assay backtest META.csv --positions weights.csv --set trade.cost_bps=2",
	}
	o := resultFlags(command, "no files")
	path := command.Flags().String("positions", "", "the table of target weights")
	_ = command.MarkFlagRequired("positions") // the flag exists
	return a.withStudy(command, func(command *cobra.Command, s study.Study) error {
		positions, err := os.Open(*path)
		if err != nil {
			return err
		}
		defer func() { _ = positions.Close() }()
		_, err = a.show(*o, func(o assay.Options) (*result.Result, error) {
			return assay.Backtest(command.Context(), s, *path, positions, o)
		})
		return err
	})
}
