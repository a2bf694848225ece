package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay/assay"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

func (a *app) holdout() *cobra.Command {
	command := &cobra.Command{
		Use: "holdout [FILE...]", Short: "Score one chosen study on the locked dates, once",
		Long: "Score one chosen study on the locked dates. This spends them for good: asking again\n" +
			"for the same study shows the stored answer, and any other is refused with status 3.",
		Example: "  assay holdout META.csv --study study.toml",
	}
	o := resultFlags(command, "a new one under assay-out")
	programFlags(command, &o.Program)
	return a.withStudy(command, func(command *cobra.Command, s study.Study) error {
		_, err := a.show(withFolder(*o), func(o assay.Options) (*result.Result, error) { return assay.Holdout(command.Context(), s, o) })
		return err
	})
}
