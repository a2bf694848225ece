package main

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/internal/cli"
	"github.com/assay/assay/internal/cluster/clustertest"
	"github.com/assay/assay/internal/kernel"
	"github.com/assay/assay/ledger"
)

const (
	asProgram  = "ASSAY_TEST_AS_PROGRAM" // makes the test's executable be assay-cluster
	asStalling = "ASSAY_TEST_STALLING"   // and its log a stalling one
)

// A stalling log holds its worker for ever at the first batch that it begins after
// surrogate 1 is drawn. So the run cannot end, and the worker is sure to die with a batch.
type stalling struct{ armed bool }

func (s *stalling) Write(line []byte) (int, error) {
	if s.armed && bytes.Contains(line, []byte("msg=began")) {
		fmt.Fprintf(os.Stderr, "%sstalled\n", line)
		select {}
	}
	s.armed = s.armed || drawn(string(line), "finished")[1] > 0
	return os.Stderr.Write(line)
}

func TestMain(m *testing.M) {
	if os.Getenv(asStalling) != "" {
		os.Exit(cli.ClusterMain(cli.Interruptible(), new(temporal), os.Args[1:], os.Stdout, new(stalling)))
	}
	if os.Getenv(asProgram) != "" {
		main()
	}
	clustertest.Isolate()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type process struct {
	*exec.Cmd
	out bytes.Buffer
	log clustertest.Log
}

func start(t *testing.T, executable string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), executable, append(args, "--threads", "1")...)}
	p.Env, p.Stdout, p.Stderr = append(os.Environ(), asProgram+"=1"), &p.out, &p.log
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Wait() }) // it was killed
	return p
}

func (p *process) kill() {
	_ = p.Process.Kill() // it may have ended
	_ = p.Wait()
}

func assayDoes(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	if status := cli.Main(t.Context(), args, &out, os.Stderr); status != 0 {
		t.Fatalf("%v: exit status %d", args, status)
	}
	return out.String()
}

// setUp points the environment at a cluster and a ledger of the test's own, moves
// to a folder with prices.csv, and returns the program.
func setUp(t *testing.T) string {
	t.Helper()
	address, queue := clustertest.Temporal(t)
	t.Setenv("TEMPORAL_ADDRESS", address)
	t.Setenv("ASSAY_TASK_QUEUE", queue)
	t.Setenv("ASSAY_STORE", t.TempDir())
	t.Setenv("ASSAY_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	assayDoes(t, "synth", "--edge", "ar", "--sharpe", "4", "--years", "8", "-o", "prices.csv")
	return must(os.Executable())
}

// entries returns all that the ledger has on each run, but for when it began.
func entries(t *testing.T) (all []ledger.Detail) {
	l := must(ledger.Open(t.Context(), os.Getenv("ASSAY_HOME")))
	defer func() { _ = l.Close() }()
	for _, listed := range must(l.Runs(t.Context(), nil)) {
		d := must(l.Get(t.Context(), listed.ID))
		d.Started = time.Time{}
		all = append(all, d)
	}
	return all
}

// drawn counts how often a worker's log says that it did something to each surrogate.
func drawn(log, did string) map[int]int {
	counts := map[int]int{}
	for _, match := range regexp.MustCompile("msg="+did+` .*surrogates=(\S+)`).FindAllStringSubmatch(log, -1) {
		var first, last int
		must(fmt.Sscanf(match[1], "%d-%d", &first, &last))
		for i := first; i <= last; i++ {
			counts[i]++
		}
	}
	return counts
}

func (p *process) count(did string) int { return len(drawn(p.log.String(), did)) }

func TestARunOutlivesAWorkerAndItsClient(t *testing.T) {
	const surrogates = 99
	program := setUp(t)
	run := []string{"run", "prices.csv", "--json", "--out", "out", "--set", "model.hidden=[64, 32]", "--set", fmt.Sprint("verdict.surrogates=", surrogates)}
	client := start(t, program, run...)
	client.log.Await(t, "no worker is polling")
	t.Setenv(asStalling, "1")
	doomed := start(t, program, "worker")
	t.Setenv(asStalling, "")
	doomed.log.Await(t, "stalled")
	survivor := start(t, program, "worker")
	survivor.log.Await(t, "ready")
	clustertest.Until(t, func() bool { e := entries(t); return len(e) == 1 && len(e[0].Draws) > 0 }, "a draw in the ledger")
	client.kill()
	doomed.kill()
	if entries(t)[0].Summary != nil || doomed.count("began") == doomed.count("finished") {
		t.Fatalf("nothing was cut short:\n%v", &doomed.log)
	}
	dying := doomed.log.String()
	lost := slices.Min(slices.Collect(maps.Keys(drawn(dying[strings.LastIndex(dying, "msg=began"):], "began"))))
	clustertest.Until(t, func() bool { return drawn(survivor.log.String(), "finished")[lost] > 0 }, "the lost batch to be drawn without a client")

	client = start(t, program, run...)
	if err := client.Wait(); err != nil {
		t.Fatal(err, &client.log)
	}
	// Only the batch whose answer was on its way when its worker died may be done again.
	finished, unsent := drawn(dying+survivor.log.String(), "finished"), drawn(dying[max(strings.LastIndex(dying, "msg=finished"), 0):], "finished")
	for i := 1; i <= surrogates; i++ {
		if finished[i] != 1 && (finished[i] != 2 || unsent[i] == 0) {
			t.Errorf("surrogate %d was drawn %d times", i, finished[i])
		}
	}

	remote := entries(t)
	t.Setenv("ASSAY_HOME", t.TempDir())
	if err := os.RemoveAll("out"); err != nil {
		t.Fatal(err)
	}
	if want := assayDoes(t, run...); client.out.String() != want {
		t.Errorf("the cluster printed\n%s\nand assay\n%s", &client.out, want)
	}
	text := func(all []ledger.Detail) string {
		summary := all[0].Summary
		all[0].Summary = nil
		return fmt.Sprint(all, *summary)
	}
	if len(remote[0].Draws) != surrogates || text(remote) != text(entries(t)) {
		t.Errorf("the ledgers differ; the cluster's has the draws %v", remote[0].Draws)
	}
}

func TestAWorkerOfAnotherBuildOrKernelsIsRefused(t *testing.T) {
	for _, why := range []string{"it is build dev-", "-go-cpu kernels round differently", "-auto kernels round differently"} {
		t.Run(why, func(t *testing.T) {
			program := setUp(t)
			other, simd, device := program, "", "cpu"
			switch {
			case strings.Contains(why, "build"):
				other = filepath.Join(t.TempDir(), filepath.Base(program))
				must(other, os.WriteFile(other, append(must(os.ReadFile(program)), 0), 0o700))
			case strings.Contains(why, "auto"):
				device = "auto"
			case len(kernel.Paths()) == 1:
				t.Skip("this machine has only one path of kernels")
			default:
				simd = "go"
			}
			t.Setenv("ASSAY_SIMD", simd)
			stranger := start(t, other, "worker", "--device", device)
			t.Setenv("ASSAY_SIMD", "")
			stranger.log.Await(t, "ready")

			run := []string{"run", "prices.csv", "--set", "verdict.surrogates=19"}
			var client *process
			for client == nil || strings.Contains(client.log.String(), "no worker is polling") { // it is seen only once it polls
				client = start(t, program, run...)
				client.log.Await(t, "worker")
				client.kill()
			}
			if !strings.Contains(client.log.String(), "no worker to use") || !strings.Contains(client.log.String(), why) {
				t.Fatal(&client.log)
			}
			start(t, program, "worker").log.Await(t, "ready")
			clustertest.Until(t, func() bool { client = start(t, program, run...); return client.Wait() == nil }, "a run")
			if !strings.Contains(client.log.String(), why) || stranger.count("began") > 0 {
				t.Errorf("the client said %v, and the stranger %v", &client.log, &stranger.log)
			}
		})
	}
}

func TestMistakesAreRefusedBeforeAnyConnection(t *testing.T) {
	for want, args := range map[string][]string{
		"never run outside programs": {"run", "prices.csv", "--store", t.TempDir(), "--command", "echo", "--trained-until", "never"},
		"--store: name a folder":     {"worker"},
		"HOST:PORT":                  {"worker", "--store", t.TempDir()},
	} {
		var said strings.Builder
		if status := cli.ClusterMain(t.Context(), new(temporal), append(args, "--address", ""), io.Discard, &said); status != 2 || !strings.Contains(said.String(), want) {
			t.Errorf("%v: exit status %d, %s", args, status, &said)
		}
	}
}

func TestRunTakesEveryFlagOfAssayRun(t *testing.T) {
	var help strings.Builder
	cli.ClusterMain(t.Context(), new(temporal), []string{"run", "--help"}, &help, io.Discard)
	flag := regexp.MustCompile(`--[a-z-]+`)
	has := flag.FindAllString(help.String(), -1)
	for _, name := range append(flag.FindAllString(assayDoes(t, "run", "--help"), -1), "--address") {
		if !slices.Contains(has, name) {
			t.Errorf("there is no %s", name)
		}
	}
}

func TestOnlyThisProgramLinksTemporalAndS3(t *testing.T) {
	heavy := regexp.MustCompile(`go\.temporal\.io|minio|aws|gofakes3|grpc|internal/cluster`)
	for program, want := range map[string]bool{".": true, "../assay": false, "../..": false} {
		if found := heavy.Find(must(exec.CommandContext(t.Context(), "go", "list", "-deps", program).Output())); (found != nil) != want {
			t.Errorf("%s imports %q", program, found)
		}
	}
}
