package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/gate"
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
		forgotten := !command.Flags().Changed("study") && len(a.sets) == 0 && o.Program == nil
		if forgotten && terminalWidth(os.Stdin) > 0 && terminalWidth(a.stderr) > 0 {
			if err := confirmDefaultStudy(command.Context(), os.Stdin, a.stderr); err != nil {
				return err
			}
		}
		_, err := a.show(withFolder(*o), func(o assay.Options) (*result.Result, error) { return assay.Holdout(command.Context(), s, o) })
		return err
	})
}

// confirmDefaultStudy keeps a forgotten --study from spending the holdout on the wrong one.
func confirmDefaultStudy(ctx context.Context, in io.Reader, out io.Writer) error {
	fmt.Fprint(out, "No --study was given, and the holdout opens only once. Spend it on the default study? [y/N] ")
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in).ReadString('\n') // no answer is a no
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-typed:
		if answer == "y" || answer == "yes" {
			return nil
		}
		return gate.Errorf("the holdout was left as it is; pass the study.toml of the run that you chose with --study")
	}
}
