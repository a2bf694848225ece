package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market/prepare"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/study"
)

func (a *app) features() *cobra.Command {
	command := &cobra.Command{
		Use: "features FILE... --use EXPR", Short: "Print feature values as CSV, unscaled",
		Example: "  assay features META.csv --use 'rsi(14)' --use 'close / sma(50) - 1'\n  assay features META.csv --use classic -o classic.csv",
	}
	output := outputFlag(command)
	use := command.Flags().StringArray("use", nil, "an expression or a preset; repeats (default: the study's features)")
	return a.withStudy(command, func(command *cobra.Command, s study.Study) error {
		if *use != nil {
			s.Features.Use = *use
		}
		if err := s.Features.Validate(); err != nil {
			return err
		}
		data, err := prepare.Bars(command.Context(), s.Data)
		if err != nil {
			return err
		}
		f, copied := pipeline.Tradable(data.Frame)
		set, err := feature.Compile(s.Features.Use, f)
		if err != nil {
			return err
		}
		a.warn(append(data.Warnings, copied...))
		values := set.Values(f)
		return a.emit(*output, func(w io.Writer) error {
			out := table.NewWriter(w, append([]string{"time", "symbol"}, set.Names()...)...)
			for symbol, cell := range f.ByTime() {
				out.Text(f.When(int(f.Bars[cell])), f.Symbols[symbol])
				for _, column := range values {
					out.Number(column[cell])
				}
				out.End()
			}
			return out.Flush()
		})
	})
}
