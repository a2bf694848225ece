package cli

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/market/prepare"
	"github.com/assay/assay/study"
)

func (a *app) convert() *cobra.Command {
	command := &cobra.Command{
		Use: "convert FILE...", Short: "Write price files as standard bars",
		Example: "  assay convert export.csv\n  assay convert prices/ -o panel.parquet\n  assay convert SPY_5min.csv --set data.resample=1d",
	}
	output := outputFlag(command)
	raw := command.Flags().Bool("raw", false, "leave prices unadjusted for splits and dividends")
	return a.withStudy(command, func(command *cobra.Command, s study.Study) error {
		read := prepare.Survey
		if *raw {
			read = prepare.Raw
		}
		data, err := read(command.Context(), s.Data)
		if err != nil {
			return err
		}
		if isSource(*output, data) {
			return setting.Errorf("--output", "%s is one of the files being read, and would lose whatever standard bars leave out; name another", *output)
		}
		a.warn(data.Warnings)
		for _, suspect := range data.Suspects {
			a.warn([]string{suspect.String() + "; declare it in data.splits to adjust for it"})
		}
		return a.emitBars(*output, data.Frame)
	})
}

// isSource reports whether data was read from the file at path.
func isSource(path string, data *prepare.Data) bool {
	target, err := os.Stat(path)
	if err != nil {
		return false
	}
	sources := slices.Clone(data.Sources)
	for _, joined := range data.Joined {
		sources = append(sources, joined.Source)
	}
	return slices.ContainsFunc(sources, func(source load.Source) bool {
		info, err := os.Stat(source.Path)
		return err == nil && os.SameFile(info, target)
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
