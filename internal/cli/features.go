package cli

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/assay/assay/feature"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/market/prepare"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/study"
)

func (a *app) features() *cobra.Command {
	command := &cobra.Command{
		Use: "features FILE... --use EXPR", Short: "Print feature values as CSV, unscaled",
		Example: "  assay features META.csv --use 'rsi(14)' --use 'close / sma(50) - 1'\n  assay features META.csv --use classic -o classic.csv\n" +
			"  assay features META.csv --model results/model.json",
	}
	output := outputFlag(command)
	use := command.Flags().StringArray("use", nil, "an expression or a preset; repeats (default: the study's features)")
	path := command.Flags().String("model", "", "a model.json whose inputs to print, in its order")
	return a.withStudy(command, func(command *cobra.Command, s study.Study) (err error) {
		compile := func(f *market.Frame) (*feature.Set, error) { return feature.Compile(s.Features.Use, f) }
		switch saved := command.Flags().Changed("model"); {
		case saved && *use != nil:
			return setting.Errorf("--use", "a saved model brings its own features; give this flag or --model")
		case saved:
			if compile, err = a.inputsOf(*path, &s.Data); err != nil {
				return err
			}
		case *use != nil:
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
		set, err := compile(f)
		if err != nil {
			return err
		}
		a.warn(append(data.Warnings, copied...))
		var columns []market.Column
		values := set.Values(f)
		for i, name := range set.Names() {
			columns = append(columns, market.Column{Name: name, Values: values[i]})
		}
		return a.emit(*output, func(w io.Writer) error { return load.WriteCells(w, f, columns, nil) })
	})
}

// inputsOf has the bars resampled as a saved model's were, and returns what gives its features on them.
func (a *app) inputsOf(path string, data *prepare.Settings) (func(*market.Frame) (*feature.Set, error), error) {
	m, err := a.savedModel(path)
	if err != nil {
		return nil, err
	}
	own, err := study.Parse(m.Study)
	if err != nil {
		return nil, err
	}
	data.Resample = cmp.Or(data.Resample, own.Data.Resample)
	scorer, err := m.Scorer()
	return func(f *market.Frame) (*feature.Set, error) {
		if err := m.Suits(f); err != nil {
			return nil, err
		}
		return scorer.Inputs(f)
	}, err
}
