package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay/assay"
	"github.com/assay/assay/nn"
	"github.com/assay/assay/report"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

// Cluster is what assay-cluster brings to the command line. It is an interface so
// that assay itself links none of it.
type Cluster interface {
	Flags(*pflag.FlagSet)
	Run(ctx context.Context, device nn.Device, s study.Study, o assay.Options, tell func(string)) (*result.Result, error)
	Work(ctx context.Context, device nn.Device, threads int, log io.Writer) error
}

// ClusterMain is [Main] for assay-cluster.
func ClusterMain(ctx context.Context, c Cluster, args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: stdout, stderr: stderr}
	root := a.bare()
	root.Use, root.Short = "assay-cluster", "Run a study on many machines, through Temporal"
	c.Flags(root.PersistentFlags())

	run := a.runBy(func(ctx context.Context, s study.Study, o assay.Options) (*result.Result, error) {
		return c.Run(ctx, nn.Device(a.device), s, o, func(notice string) {
			a.progress().clear()
			fmt.Fprintln(stderr, report.Printable("assay: "+notice))
		})
	})
	run.Short = "Do what assay run does, with a costly search and the surrogates left to the workers"
	run.Example = "  assay-cluster run --study study.toml --address temporal:7233 --store /mnt/assay"
	worker := &cobra.Command{
		Use: "worker", Short: "Fit trials and draw surrogates for any run on the task queue, until interrupted", Args: cobra.NoArgs,
		Example: "  assay-cluster worker --address temporal:7233 --store /mnt/assay",
		RunE: func(command *cobra.Command, _ []string) error {
			return c.Work(command.Context(), nn.Device(a.device), a.threads, stderr)
		},
	}
	root.Example = worker.Example + "\n" + run.Example
	root.AddCommand(worker, run)
	root.CompletionOptions.DisableDefaultCmd = true
	return a.execute(ctx, root, args)
}
