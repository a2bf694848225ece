package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

func (a *app) predict() *cobra.Command {
	command := &cobra.Command{
		Use: "predict [FILE...]", Short: "Give each symbol's signal and target weight for the next bar",
		Example: "  assay predict META.csv --study study.toml\n  assay predict META.csv --model results/model.json",
	}
	path := command.Flags().String("model", "", "a model.json to score with, in place of fitting the study")
	return a.withStudy(command, func(command *cobra.Command, s study.Study) error {
		p, err := busy(a, func(o assay.Options) (*result.Prediction, error) {
			if !command.Flags().Changed("model") {
				return assay.Predict(command.Context(), s, o)
			}
			m, err := a.savedModel(*path)
			if err != nil {
				return nil, err
			}
			return assay.PredictWith(command.Context(), m, s, o)
		})
		if err != nil {
			return err
		}
		return present(a, p, report.Prediction)
	})
}

// savedModel reads the model that --model names.
func (a *app) savedModel(path string) (*pipeline.SavedModel, error) {
	if slices.ContainsFunc(a.sets, func(set string) bool { return !strings.HasPrefix(strings.TrimSpace(set), "data.") }) {
		return nil, setting.Errorf("--set", "a saved model brings its own settings; only data keys can be set beside --model")
	}
	return assay.ReadModel(path)
}

// busy does a job under a progress bar.
func busy[T any](a *app, job func(assay.Options) (T, error)) (T, error) {
	bar := a.progress()
	defer bar.clear()
	return job(assay.Options{Threads: a.threads, Progress: bar.update})
}

// present prints a value as JSON, or through its view.
func present[T any](a *app, value T, view func(io.Writer, T, report.Style) error) error {
	if a.json {
		return a.printJSON(value)
	}
	return view(a.stdout, value, a.style())
}
