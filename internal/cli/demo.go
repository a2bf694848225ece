package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/demo"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

func (a *app) demo() *cobra.Command {
	command := &cobra.Command{
		Use: "demo", Short: "Run the default study on a real market, and on one with a planted edge",
		Long:    "Run the default study on a real market, and on one with a planted edge.\nIt needs no files or network, and leaves your ledger alone.",
		Example: "  assay demo\n  assay demo --open",
		Args:    cobra.NoArgs,
	}
	out := command.Flags().String("out", "", "write each market's report and files under this folder")
	openFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		s := study.Default()
		if err := a.override(command, &s); err != nil {
			return err
		}
		markets, err := demo.Markets(command.Context(), uint64(s.Seed))
		if err != nil {
			return err
		}
		*out = a.toOpen(assay.Options{Out: *out}).Out
		results := map[string]*result.Result{}
		for _, m := range markets {
			o := assay.Options{Frame: m.Frame, NoLedger: true}
			if *out != "" {
				o.Out = filepath.Join(*out, m.Key)
			}
			a.say("== %s\n\n", m.Title)
			r, err := busy(a, o, func(o assay.Options) (*result.Result, error) { return assay.Run(command.Context(), s, o) })
			if err != nil {
				return err
			}
			if results[m.Key] = r; !a.json {
				if err := report.Brief(a.stdout, r, a.style()); err != nil {
					return err
				}
			}
			a.openReport(r.Out)
			a.say("\n")
		}
		if a.json {
			return a.printJSON(results)
		}
		a.say("See both as charts:           assay demo --open\nTry a price file of your own: assay run PRICES.csv\n")
		return nil
	}
	return command
}

// say prints for a reader, and so not under --json.
func (a *app) say(format string, args ...any) {
	if !a.json {
		fmt.Fprintf(a.stdout, format, args...)
	}
}
