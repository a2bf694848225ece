// Command assay-cluster runs a study on many machines, through Temporal.
package main

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/assay/assay"
	"github.com/assay/assay/internal/cli"
	"github.com/assay/assay/internal/cluster"
	"github.com/assay/assay/internal/memory"
	"github.com/assay/assay/nn"
	"github.com/assay/assay/result"
	"github.com/assay/assay/study"
)

func main() {
	memory.Pace()
	os.Exit(cli.ClusterMain(cli.Interruptible(), new(temporal), os.Args[1:], os.Stdout, os.Stderr))
}

type temporal struct{ where cluster.Settings }

func (t *temporal) Flags(flags *pflag.FlagSet) {
	flag := func(into *string, name, variable, usual, usage string) {
		flags.StringVar(into, name, cmp.Or(os.Getenv(variable), usual), usage+"; or set "+variable)
		flags.Lookup(name).DefValue = usual // the help shows nothing of the environment
	}
	flag(&t.where.Address, "address", "TEMPORAL_ADDRESS", "localhost:7233", "the Temporal server")
	flag(&t.where.Namespace, "namespace", "TEMPORAL_NAMESPACE", "default", "the Temporal namespace")
	flag(&t.where.Queue, "task-queue", "ASSAY_TASK_QUEUE", "assay", "the name that a run and its workers share")
	flag(&t.where.Store, "store", "ASSAY_STORE", "", "where bars and models are handed over: a shared folder, or s3://BUCKET/PREFIX")
}

func (t *temporal) Run(ctx context.Context, device nn.Device, s study.Study, o assay.Options, tell func(string)) (*result.Result, error) {
	t.where.Device = device
	return cluster.Run(ctx, t.where, s, o, tell)
}

func (t *temporal) Work(ctx context.Context, device nn.Device, threads int, log io.Writer) error {
	t.where.Device = device
	return cluster.Work(ctx, t.where, threads, log)
}
