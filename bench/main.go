// Command bench runs the workloads of bench/peers/README.md through the code
// that assay itself uses, and prints the same line of JSON as the peers do.
//
//	go run ./bench WORKLOAD [--data DIR] [--threads N] [--device gpu] [--fits N]
//
// It also measures the verdict's error rates, which needs no inputs:
//
//	go run ./bench calibration [ROW...] [--markets N] [--first N] [--set KEY=VALUE]
//
// how long each command takes on inputs of three sizes, which it generates:
//
//	go run ./bench commands [ROW...] [--seed N] [--assay PATH]
//
// and what a cluster costs and gains, which needs Temporal's command-line program:
//
//	go run ./bench cluster [--temporal PATH] [--repeats N] [--set KEY=VALUE]
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/assay/assay/bench/calibration"
	"github.com/assay/assay/bench/commands"
	"github.com/assay/assay/internal/usage"
	"github.com/assay/assay/nn"
)

// A workload reads its inputs, untimed, and returns the job to time.
type workload func(in inputs, threads int) (job, error)

var workloads = map[string]workload{
	"backtest":    backtest,
	"csv":         readCSV,
	"gbm-large":   gbm(31, 255),
	"gbm-small":   gbm(15, 63),
	"indicators":  indicators,
	"pbo":         pbo,
	"wide":        perceptron(2),
	"deep":        perceptron(7),
	"gru":         sequence(nn.GRU),
	"lstm":        sequence(nn.LSTM),
	"tcn":         sequence(nn.TCN),
	"transformer": sequence(nn.Transformer),
	"gemm":        gemm,
	"shallow":     shallow,
}

// A job is one workload, ready to run.
type job struct {
	amount float64 // of work, in unit
	unit   string
	metric string       // the figure of check that stands for quality
	run    func() error // does the whole workload from its starting state; only this is timed
	check  func() map[string]any
	note   string
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) > 0 && args[0] == "calibration" {
		return calibration.Command(context.Background(), args[1:], os.Stdout)
	}
	if len(args) > 0 && args[0] == "commands" {
		return commands.Command(context.Background(), args[1:], os.Stdout)
	}
	if len(args) > 0 && args[0] == "cluster" {
		return clusterCommand(context.Background(), args[1:])
	}
	flags := pflag.NewFlagSet("bench", pflag.ExitOnError)
	data := flags.String("data", "bench/peers/inputs", "folder that `bench.py data` wrote")
	threads := flags.Int("threads", 1, "cores to use")
	device := flags.String("device", string(nn.CPU), "cpu or gpu, for the workloads that train networks")
	fits := flags.Int("fits", 0, "repeat shallow's inputs to make this many fits")
	budget := flags.Float64("budget", 10, "stop repeating after about this many seconds")
	profile := flags.String("cpuprofile", "", "write a CPU profile to this file")
	if err := flags.Parse(args); err != nil {
		return err
	}
	name := flags.Arg(0)
	prepare := workloads[name]
	if prepare == nil || *threads < 1 {
		return fmt.Errorf("usage: bench %s [--data DIR] [--threads N], bench commands, bench calibration or bench cluster", strings.Join(slices.Sorted(maps.Keys(workloads)), "|"))
	}
	runtime.GOMAXPROCS(*threads)
	in, err := openInputs(*data, name)
	if err != nil {
		return err
	}
	if in.ctx, err = nn.WithDevice(context.Background(), nn.Device(*device)); err != nil {
		return err
	}
	in.onGPU, in.fits = *device != string(nn.CPU), *fits
	j, err := prepare(in, *threads)
	if err != nil {
		return err
	}
	if in.onGPU && nn.CardUsed(in.ctx) == "" {
		return fmt.Errorf("%s does not run on a GPU", name)
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	return measure(name, j, *threads, *budget)
}

// measure repeats the job as the peers' script does and prints its fastest run.
func measure(name string, j job, threads int, budget float64) error {
	const maxRuns = 10
	var walls, cpus []float64
	for spent := 0.0; len(walls) == 0 || len(walls) < maxRuns && spent+slices.Min(walls) <= budget; {
		runtime.GC()
		meter := usage.Meter()
		if err := j.run(); err != nil {
			return err
		}
		used := meter()
		walls, cpus = append(walls, float64(used.Seconds)), append(cpus, float64(used.CPU*used.Seconds))
		spent += walls[len(walls)-1]
	}
	best := slices.Index(walls, slices.Min(walls))
	checks := j.check()
	quality := checks[j.metric]
	delete(checks, j.metric)
	return json.NewEncoder(os.Stdout).Encode(map[string]any{
		"workload": name, "peer": "assay", "threads": threads,
		"seconds": walls[best], "cold_seconds": walls[0], "cpu_seconds": cpus[best],
		"throughput": j.amount / walls[best], "unit": j.unit + "/s",
		"quality": quality, "metric": j.metric, "checks": checks,
		"runs": len(walls), "version": runtime.Version(), "note": j.note,
	})
}
