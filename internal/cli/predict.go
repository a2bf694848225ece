package cli

import (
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
		p, err := busy(a, assay.Options{}, func(o assay.Options) (*result.Prediction, error) {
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
