package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/program"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
	"github.com/assay/assay/pipeline"
)

// programFlags lets a command judge an outside program, which it stores in into before the command runs.
func programFlags(command *cobra.Command, into **pipeline.Program) {
	flags := command.Flags()
	line := flags.String("command", "", "judge this program in place of a model: it reads bars and prints time,symbol,weight")
	until := flags.String("trained-until", "", "the last date that the program or its author learned from, or never; only later bars are scored")
	timeout := flags.Duration("timeout", time.Minute, "the time limit for each run of the program")
	command.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case !flags.Changed("command") && (flags.Changed("trained-until") || flags.Changed("timeout")):
			return setting.Errorf("--command", "--trained-until and --timeout describe an outside program; name it")
		case !flags.Changed("command"):
			return nil
		case strings.TrimSpace(*line) == "":
			return setting.Errorf("--command", "it is empty; give a command such as 'python3 my.py'")
		case *timeout <= 0:
			return setting.Errorf("--timeout", "give a time above zero, such as 90s or 10m")
		}
		trainedUntil, err := parseTrainedUntil(*until)
		*into = &pipeline.Program{Name: *line, Weights: program.Command{Line: *line, Timeout: *timeout}.Weights, TrainedUntil: trainedUntil}
		return err
	}
}

// parseTrainedUntil reads never, an instant, or a date, month or year, which includes all of it.
func parseTrainedUntil(text string) (market.Time, error) {
	const flag = "--trained-until"
	switch text = strings.TrimSpace(text); strings.ToLower(text) {
	case "":
		return 0, setting.Errorf(flag, "say what the program has seen: a model fitted beforehand on the same history would fool any test. "+
			"Give the last date that it was fitted or tuned on, or never if it learns only from its input")
	case "never":
		return pipeline.Never, nil
	}
	if _, end, ok := market.ParsePeriod(text); ok {
		return end - 1, nil
	}
	return 0, setting.Errorf(flag, "%q is not a date; write it like 2020-12-31, or never", text)
}
