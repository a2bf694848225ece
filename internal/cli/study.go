package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/study"
)

// withStudy gives a command the --study flag, and runs it on the study that its arguments describe.
func (a *app) withStudy(command *cobra.Command, run func(*cobra.Command, study.Study) error) *cobra.Command {
	return a.withSettings(command, func(command *cobra.Command, s study.Study) error {
		if len(s.Data.Files) == 0 {
			usage, _, _ := strings.Cut(command.UseLine(), " [")
			usage, _, _ = strings.Cut(usage, " FILE")
			return setting.Errorf("", "name a price file, as in `%s META.csv`, or a study that has data.files", usage)
		}
		return run(command, s)
	})
}

// withSettings is withStudy for a command that can do without files.
func (a *app) withSettings(command *cobra.Command, run func(*cobra.Command, study.Study) error) *cobra.Command {
	path := command.Flags().String("study", "", "a study file; assay init writes one")
	command.RunE = func(command *cobra.Command, files []string) (err error) {
		s := study.Default()
		if *path != "" {
			if s, err = study.Load(*path); err != nil {
				return err
			}
		}
		if err := a.override(command, &s); err != nil {
			return err
		}
		if len(files) > 0 {
			s.Data.Files = files
		}
		return run(command, s)
	}
	return command
}

// override applies --set and --seed.
func (a *app) override(command *cobra.Command, s *study.Study) error {
	for _, assignment := range a.sets {
		if err := s.Set(assignment); err != nil {
			return err
		}
	}
	if command.Flags().Changed("seed") {
		s.Seed = a.seed
	}
	return s.Validate()
}
