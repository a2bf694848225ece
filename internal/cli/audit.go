package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/assay/assay"
	"github.com/assay/assay/report"
	"github.com/assay/assay/study"
)

func (a *app) audit() *cobra.Command {
	command := &cobra.Command{
		Use: "audit [FILE...]", Short: "Look for leaks from the future",
		Long: "Change or remove the bars after a cut, and check that no earlier feature, prediction or order\n" +
			"moves. Test your own columns against later returns. A leak gives status 3. An audit sees no\n" +
			"locked bars, shows no score and does not count as a try.",
		Example: "  assay audit META.csv --study study.toml\n  assay audit META.csv --command 'python3 my.py' --trained-until never",
	}
	var o assay.Options
	programFlags(command, &o.Program)
	return a.withStudy(command, func(command *cobra.Command, s study.Study) error {
		bar := a.progress()
		o.Threads, o.Progress = a.threads, bar.update
		found, err := assay.Audit(command.Context(), s, o)
		if bar.clear(); err != nil {
			return err
		}
		return cmp.Or(a.print(found, func() error { return report.Audit(a.stdout, found, a.style()) }), assay.AuditError(found))
	})
}

// print writes value as JSON if that was asked for, and otherwise calls text.
func (a *app) print(value any, text func() error) error {
	if a.json {
		return a.printJSON(value)
	}
	return text()
}
