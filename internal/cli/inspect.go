package cli

import (
	"github.com/spf13/cobra"

	"github.com/assay/assay/market/check"
	"github.com/assay/assay/market/prepare"
	"github.com/assay/assay/report"
	"github.com/assay/assay/study"
)

func (a *app) inspect() *cobra.Command {
	command := &cobra.Command{
		Use: "inspect FILE...", Short: "Say how price files were read, and what is wrong with them",
		Example: "  assay inspect META.csv\n  assay inspect prices/ --json\n  assay inspect SPY.csv --set data.join=VIX.csv --set data.resample=1w",
	}
	return a.withStudy(command, func(command *cobra.Command, s study.Study) error {
		data, err := prepare.Survey(command.Context(), s.Data)
		if err != nil {
			return err
		}
		inspection := check.Inspect(data)
		return present(a, inspection, report.Inspection)
	})
}
