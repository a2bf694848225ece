package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay/assay"
	"github.com/assay/assay/hedge"
	"github.com/assay/assay/hedge/surface"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/report"
	"github.com/assay/assay/study"
)

func (a *app) hedge() *cobra.Command {
	command := &cobra.Command{
		Use: "hedge [FILE...]", Short: "Learn to hedge an option under costs, beside delta hedging and a no-trade band",
		Long: "Sell a European option, by default a one-month call at the money, and train a network to hedge it.\n" +
			"The paths are simulated or, given a price file, resampled from its bars. `assay init hedge` lists the keys.",
		Example: "  assay hedge --cost-bps 50\n  assay hedge --cost-bps 0 --risk variance\n" +
			"  assay hedge --set hedge.market=heston --set hedge.option=put\n  assay hedge SPY.csv",
		Args: cobra.ArbitraryArgs,
	}
	command.AddCommand(a.surface())
	var o assay.Options
	flags, defaults := command.Flags(), hedge.Defaults()
	flags.StringVar(&o.Out, "out", "", "the folder for report.html and the other files (default: a new one under assay-out)")
	openFlag(command)
	cost := flags.Float64("cost-bps", defaults.CostBps, "the cost of trading, in hundredths of a percent; sets hedge.cost_bps")
	risk := flags.String("risk", defaults.Risk, "what to minimise: cvar, entropic or variance; sets hedge.risk")
	return a.withSettings(command, func(command *cobra.Command, s study.Study) error {
		if flags.Changed("cost-bps") {
			s.Hedge.CostBps = *cost
		}
		if flags.Changed("risk") {
			s.Hedge.Risk = *risk
		}
		o.Threads = a.threads
		r, err := assay.Hedge(command.Context(), s, withFolder(o))
		if err != nil {
			return err
		}
		defer a.openReport(r.Out)
		return present(a, r, report.Hedge)
	})
}

func (a *app) surface() *cobra.Command {
	command := &cobra.Command{
		Use: "surface [QUOTES]", Short: "Learn Heston's implied volatilities, and calibrate the model to option quotes",
		Long: "Train a network on Heston's implied volatilities, once, and say how exact it is. Given a table with a strike,\n" +
			"a maturity, and an implied volatility or a price in each row, find the parameters that fit it best.",
		Example: "  assay hedge surface\n  assay hedge surface quotes.csv --spot 5120 --rate 0.05",
		Args:    cobra.MaximumNArgs(1),
	}
	var o assay.Options
	flags := command.Flags()
	flags.StringVar(&o.Out, "out", "", "the folder for report.html and result.json (default: no files)")
	openFlag(command)
	spot := flags.Float64("spot", 0, "the underlying's price, in place of a column; sets hedge.spot")
	rate := flags.Float64("rate", 0, "interest a year, such as 0.05; sets hedge.rate")
	dividend := flags.Float64("dividend", 0, "the underlying's yield a year, such as 0.015")
	date := flags.String("date", "", "the day of the quotes, if the table has expiry dates and no date column")
	return a.withSettings(command, func(command *cobra.Command, s study.Study) error {
		if flags.Changed("spot") {
			s.Hedge.Spot, s.Hedge.Strike = *spot, 0
		}
		if flags.Changed("rate") {
			s.Hedge.Rate = *rate
		}
		if err := s.Hedge.Validate(); err != nil {
			return err
		}
		if flags.NArg() > 0 && flags.Arg(0) == "" {
			return setting.Errorf("", "the name of the table of quotes is empty")
		}
		o.Threads = a.threads
		r, err := assay.Surface(command.Context(), surface.Source{
			Path: flags.Arg(0), Table: s.Data.Table, DateOrder: s.Data.DateOrder, Decimal: s.Data.Decimal,
			Spot: s.Hedge.Spot, Rate: s.Hedge.Rate, Dividend: *dividend, Date: *date,
		}, s.Seed, a.toOpen(o))
		if err != nil {
			return err
		}
		defer a.openReport(r.Out)
		return present(a, r, report.Surface)
	})
}
