package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/pflag"
)

// A rig is both programs, a market and a Temporal server on loopback, in a scratch folder.
type rig struct {
	dir, address string
	study        []string // flags of run
}

// A lap is what one whole command took. The server's processor time is not in it.
type lap struct {
	Seconds    float64 `json:"seconds"`
	CPUSeconds float64 `json:"cpu_seconds"`
	result     string
}

// clusterCommand times one study with assay, and with one and two workers of one thread each.
func clusterCommand(ctx context.Context, args []string) error {
	flags := pflag.NewFlagSet("bench cluster", pflag.ExitOnError)
	temporal := flags.String("temporal", "temporal", "Temporal's command-line program")
	repeats := flags.Int("repeats", 1, "keep the fastest of so many runs")
	sets := flags.StringArray("set", nil, "change a key of the study, a GRU with 99 surrogates; repeats")
	if err := flags.Parse(args); err != nil || *repeats < 1 {
		return errors.New("usage: bench cluster [--temporal PATH] [--repeats N] [--set KEY=VALUE]")
	}
	dir, err := os.MkdirTemp("", "assay-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	r := &rig{dir: dir, study: []string{"run", "prices.csv", "--json", "--out", "out"}}
	for _, set := range append([]string{"model.kind=gru", "model.hidden=[16]", "model.seeds=3", "verdict.surrogates=99"}, *sets...) {
		r.study = append(r.study, "--set", set)
	}
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", dir, "./cmd/...").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	// With an edge, the test draws every surrogate.
	if err := r.command(ctx, "assay", "synth", "--edge", "ar", "--sharpe", "4", "--years", "10", "-o", "prices.csv").Run(); err != nil {
		return err
	}
	stop, err := r.serve(ctx, *temporal)
	if err != nil {
		return err
	}
	defer stop()
	return r.compare(ctx, *repeats)
}

func (r *rig) compare(ctx context.Context, repeats int) error {
	setups := []struct {
		name             string
		workers, threads int
	}{{"local_1_thread", 0, 1}, {"local_2_threads", 0, 2}, {"1_worker", 1, 1}, {"2_workers", 2, 1}}
	best, report := make([]lap, len(setups)), map[string]any{"workload": "cluster"}
	for range repeats {
		for i, s := range setups {
			l, err := r.lap(ctx, s.workers, s.threads)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			if best[i].Seconds == 0 || l.Seconds < best[i].Seconds {
				best[i], report[s.name] = l, l
			}
			if l.result != best[0].result {
				return fmt.Errorf("%s gave another result", s.name)
			}
		}
	}
	var drawn struct{ Surrogates int }
	if err := json.Unmarshal([]byte(best[0].result), &drawn); err != nil {
		return err
	}
	report["surrogates"] = drawn.Surrogates
	report["overhead"], report["speed_up"] = best[2].Seconds/best[0].Seconds-1, best[2].Seconds/best[3].Seconds
	return json.NewEncoder(os.Stdout).Encode(report)
}

// command runs one of the rig's programs with none of the user's settings, and a new ledger.
func (r *rig) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	c := exec.CommandContext(ctx, filepath.Join(r.dir, program), args...)
	c.Dir, c.Stderr, c.Env = r.dir, os.Stderr, []string{"ASSAY_HOME=" + filepath.Join(r.dir, rand.Text())}
	return c
}

func (r *rig) serve(ctx context.Context, temporal string) (stop func(), err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r.address = free.Addr().String()
	_ = free.Close()
	server := exec.CommandContext(ctx, temporal, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", strconv.Itoa(free.Addr().(*net.TCPAddr).Port))
	server.Env = append(os.Environ(), "TEMPORAL_VERSION_CHECK_DISABLED=1")
	return launch(server, &server.Stdout)
}

// launch starts a program, and waits for its first line on one of its streams.
func launch(c *exec.Cmd, stream *io.Writer) (stop func(), err error) {
	output, input := io.Pipe()
	if *stream = input; c.Start() != nil {
		return nil, fmt.Errorf("cannot start %s", c.Path)
	}
	ended := make(chan struct{})
	go func() {
		input.CloseWithError(errors.Join(c.Wait(), fmt.Errorf("%s ended", c.Path)))
		close(ended)
	}()
	_, err = bufio.NewReader(output).ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, output) }()
	return func() {
		_ = c.Process.Kill() // it may have ended
		<-ended
	}, err
}

// lap runs the study once, with assay if there are to be no workers.
func (r *rig) lap(ctx context.Context, workers, threads int) (l lap, err error) {
	program, shared := "assay", []string{"--threads", strconv.Itoa(threads)}
	if workers > 0 {
		program, shared = "assay-cluster", append(shared, "--address", r.address, "--store", r.dir, "--task-queue", rand.Text())
	}
	cpu := func(c *exec.Cmd) float64 { return (c.ProcessState.UserTime() + c.ProcessState.SystemTime()).Seconds() }
	for range workers {
		worker := r.command(ctx, program, append([]string{"worker"}, shared...)...)
		stop, err := launch(worker, &worker.Stderr)
		if err != nil {
			return l, err
		}
		defer func() {
			stop()
			l.CPUSeconds += cpu(worker)
		}()
	}
	if err := os.RemoveAll(filepath.Join(r.dir, "out")); err != nil {
		return l, err
	}
	run, began := r.command(ctx, program, slices.Concat(r.study, shared)...), time.Now()
	result, err := run.Output()
	if err != nil {
		return l, err
	}
	return lap{time.Since(began).Seconds(), cpu(run), string(result)}, nil
}
