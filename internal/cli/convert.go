package cli

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/study"
)

func (a *app) convert() *cobra.Command {
	command := &cobra.Command{
		Use: "convert FILE...", Short: "Write price files as standard bars",
		Example: "  assay convert export.csv\n  assay convert prices/ -o panel.parquet",
	}
	output := outputFlag(command)
	raw := command.Flags().Bool("raw", false, "leave prices unadjusted for splits and dividends")
	return a.withStudy(command, func(command *cobra.Command, s study.Study) error {
		read := load.Survey
		if *raw {
			read = load.Raw
		}
		data, err := read(command.Context(), s.Data.Settings)
		if err != nil {
			return err
		}
		a.warn(data.Warnings)
		return a.emitBars(*output, data.Frame)
	})
}

// outputFlag adds -o to a command that prints a table, and so has no JSON form.
func outputFlag(command *cobra.Command) *string {
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		if json, _ := command.Flags().GetBool("json"); json {
			return setting.Errorf("--json", "%s prints CSV; leave the flag out", command.Name())
		}
		return nil
	}
	return command.Flags().StringP("output", "o", "", "the file to write (default: standard output)")
}

// emitBars writes standard bars: as Parquet if the file's name says so, or else as CSV.
func (a *app) emitBars(path string, f *market.Frame) error {
	write := load.WriteCSV
	if strings.EqualFold(filepath.Ext(path), ".parquet") {
		write = load.WriteParquet
	}
	return a.emit(path, func(w io.Writer) error { return write(w, f) })
}
