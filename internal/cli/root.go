// Package cli is the command line. Each command has a file, which parses, calls
// the library and prints.
package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/gate"
	"github.com/assay/assay/internal/gauge"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/nn"
	"github.com/assay/assay/report"
)

// The exit statuses.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitGate        = 3
	exitInterrupted = 130
	exitClosedPipe  = 141
)

// app is what all commands share: the streams and the flags that work everywhere.
type app struct {
	stdout, stderr io.Writer
	json           bool
	threads        int
	device         string
	seed           int64
	sets           []string
	open           bool // the command has --open, and it was given
	bar            *progress
	stopped        func() error // tells of an interruption
	started        bool         // the arguments were accepted and a command began
	printed        bool         // its one JSON object is out
}

// Main runs the command line and returns its exit status.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: stdout, stderr: stderr}
	return a.execute(ctx, a.root(), args)
}

func (a *app) execute(ctx context.Context, root *cobra.Command, args []string) int {
	a.stopped = ctx.Err
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	status := exitFailure
	_, misset := errors.AsType[*setting.Error](err)
	switch {
	case ctx.Err() != nil:
		status, err = exitInterrupted, errors.New("interrupted")
	case isClosedPipe(err):
		return exitClosedPipe // the reader has seen enough
	case !a.started:
		status, err = exitUsage, fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
		a.json = slices.Contains(args, "--json") // parsing may have stopped short of it
	case misset:
		status = exitUsage
	case gate.Closed(err):
		status = exitGate
	}
	for line := range strings.SplitSeq("assay: "+err.Error(), "\n") {
		fmt.Fprintln(a.stderr, report.Printable(line))
	}
	if a.json && !a.printed {
		_ = a.printJSON(map[string]string{"error": err.Error()}) // the failure is on stderr already
	}
	return status
}

// bare returns a root with the shared flags and no commands.
func (a *app) bare() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "assay",
		Short:         "Train neural networks on market data, and learn whether their edge is real",
		Example:       "  assay demo\n  assay run META.csv",
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			if err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups()); err != nil {
				return err
			}
			a.started = true
			a.open, _ = command.Flags().GetBool("open") // false if it has no such flag
			ctx, err := nn.WithDevice(gauge.Watched(command.Context(), a.progress().update), nn.Device(a.device))
			command.SetContext(ctx)
			if a.threads > 0 {
				runtime.GOMAXPROCS(min(a.threads, runtime.NumCPU()))
			}
			return cmp.Or(setting.Between("--threads", a.threads, 0, 4096), err)
		},
		PersistentPostRun: func(command *cobra.Command, _ []string) { a.sayDevice(command.Context()) },
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	if build, ok := debug.ReadBuildInfo(); ok {
		root.Version = build.Main.Version
	}
	flags := root.PersistentFlags()
	flags.StringArrayVar(&a.sets, "set", nil, "change a key of the study, as in --set label.horizon=5; repeats")
	flags.Int64Var(&a.seed, "seed", 1, "the seed of everything random")
	flags.IntVar(&a.threads, "threads", 0, "cores to use (default all); results do not depend on it")
	flags.StringVar(&a.device, "device", string(nn.CPU), "where networks train: cpu, gpu, or auto for the GPU when the work is large")
	flags.BoolVar(&a.json, "json", false, "print one JSON object")
	return root
}

func (a *app) root() *cobra.Command {
	root := a.bare()
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, c := range commands {
			c.GroupID = title
			root.AddCommand(c)
		}
	}
	group("Studies", a.demo(), a.initStudy(), a.run(), a.train(), a.audit(), a.trials(), a.holdout(), a.export(), a.devices())
	group("Trading on paper", a.predict(), a.paper())
	group("Data", a.fetch(), a.inspect(), a.convert(), a.synth(), a.features())
	group("Without price history", a.screen(), a.hedge())
	group("Other people's strategies", a.backtest(), a.judge())
	complete(root)
	return root
}

func (a *app) printJSON(value any) error {
	a.printed = true
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
