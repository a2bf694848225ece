package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay/assay/report"
	"github.com/assay/assay/screen"
	"github.com/assay/assay/study"
)

func (a *app) screen() *cobra.Command {
	command := &cobra.Command{
		Use: "screen TABLE...", Short: "Pick stocks from a table by weighted criteria, and explain each choice",
		Example: "  assay init screen\n  assay screen stocks.csv --study study.toml\n  assay screen financials.csv esg.csv --study study.toml --json",
		Args: func(command *cobra.Command, files []string) error {
			if command.Flags().Changed("study") {
				return nil // it may name the tables
			}
			return cobra.MinimumNArgs(1)(command, files)
		},
	}
	return a.withStudy(command, func(command *cobra.Command, s study.Study) error {
		r, err := screen.Run(command.Context(), screen.Source{
			Files: slices.Concat(s.Data.Files, s.Data.Join), Symbol: s.Data.Columns["symbol"], Table: s.Data.Table, Decimal: s.Data.Decimal,
		}, s.Screen)
		if err != nil {
			return err
		}
		if !a.json {
			a.warn(r.Warnings)
		}
		return present(a, r, report.Screen)
	})
}
