package ledger

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// child is another process that runs one of the jobs below.
type child struct {
	*exec.Cmd
	in    io.Closer
	lines *bufio.Scanner
}

func startChild(t *testing.T, dir, job string, number int) *child {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^TestChild$")
	cmd.Env = append(os.Environ(), "ASSAY_HOME="+dir, fmt.Sprint("LEDGER_TEST_JOB=", job, " ", number))
	cmd.Stderr = os.Stderr
	c := &child{cmd, must(cmd.StdinPipe()), bufio.NewScanner(must(cmd.StdoutPipe()))}
	check(t, cmd.Start())
	if !c.lines.Scan() || c.lines.Text() != "ready" {
		t.Fatalf("the child said %q", c.lines.Text())
	}
	return c
}

// said returns the rest of what the child reports as done.
func (c *child) said() (lines []string) {
	for c.lines.Scan() {
		if line, ok := strings.CutPrefix(c.lines.Text(), "done "); ok {
			lines = append(lines, line)
		} else if c.lines.Text() != "PASS" {
			fmt.Println(c.lines.Text())
		}
	}
	return lines
}

// race lets n children go at once, and returns all that they said, sorted.
func race(t *testing.T, dir, job string, n int) (lines []string) {
	children := make([]*child, n)
	for i := range children {
		children[i] = startChild(t, dir, job, i)
	}
	for _, c := range children {
		check(t, c.in.Close())
	}
	for _, c := range children {
		lines = append(lines, c.said()...)
		check(t, c.Wait())
	}
	slices.Sort(lines)
	return lines
}

func TestChild(t *testing.T) {
	var job string
	var number int
	if _, err := fmt.Sscan(os.Getenv("LEDGER_TEST_JOB"), &job, &number); err != nil {
		t.Skip("runs only as another test's child")
	}
	waitForStart := func() {
		fmt.Println("ready")
		must(io.ReadAll(os.Stdin))
	}
	switch job {
	case "record":
		waitForStart()
		f := openIn(t, must(Home()))
		for i := range 5 {
			entry := f.record(0, Run{Key: fmt.Sprint(number, " ", i)}, f.market(stock(1, 0, 300+number+i)))
			fmt.Printf("done %02d\n", entry.Runs)
		}
	case "holdout":
		f := openIn(t, must(Home()))
		m, study := f.market(stock(1, 0, 300)), fmt.Sprint("study ", number)
		look := must(m.Holdout(t.Context(), study, 0.1))
		waitForStart()
		_, err := m.Open(t.Context(), look, f.complete(Run{Key: study, Settings: study}, m), []byte("{}"))
		_, refused := errors.AsType[*SpentError](err)
		fmt.Println("done", err == nil, refused)
	case "toil":
		waitForStart()
		toil(openIn(t, must(Home())), number)
	}
}

// toil records runs, draws and holdouts until it is killed.
func toil(f *fixture, number int) {
	for seed := uint64(number) * 1e6; ; seed++ {
		m, run := f.market(stock(seed, 0, 300)), exampleRun()
		run.Key = fmt.Sprint(seed)
		entry := f.record(0.1, run, m)
		fmt.Printf("done runs WHERE id = %d AND key = '%d'\n", entry.ID, seed)
		for i := range 5 {
			check(f.tb, f.SaveDraw(f.tb.Context(), entry, i, 1))
			fmt.Printf("done draws WHERE run = %d AND number = %d\n", entry.ID, i)
		}
		look := must(m.Holdout(f.tb.Context(), run.Settings, 0.1))
		run.Kind, run.Key = "holdout", run.Key+" holdout"
		entry = must(m.Open(f.tb.Context(), look, run, []byte("{}")))
		fmt.Printf("done spendings WHERE run = %d\n", entry.ID)
	}
}

func TestProcessesCreateAndRecordAtOnce(t *testing.T) {
	for range 3 {
		got := race(t, t.TempDir()+"/new", "record", 4)
		var want []string
		for k := 1; k <= 20; k++ {
			want = append(want, fmt.Sprintf("%02d", k))
		}
		if !slices.Equal(got, want) {
			t.Errorf("the runs were counted as %v", got)
		}
	}
}

func TestOneProcessWinsTheHoldout(t *testing.T) {
	got := race(t, t.TempDir(), "holdout", 3)
	if want := []string{"false true", "false true", "true false"}; !slices.Equal(got, want) {
		t.Errorf("opened and refused = %q, want %q", got, want)
	}
}

func TestAKillLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 8 {
		dir := t.TempDir()
		var done []string
		for round := range 4 {
			c := startChild(t, dir, "toil", round)
			check(t, c.in.Close())
			// The first kill aims at the file's creation, and the others at its use.
			if round > 0 && c.lines.Scan() {
				done = append(done, strings.TrimPrefix(c.lines.Text(), "done "))
			}
			time.Sleep(time.Duration(random.IntN(10_000)) * time.Microsecond)
			check(t, c.Process.Kill())
			done = append(done, c.said()...)
			if c.Wait() == nil {
				t.Fatal("the child ended by itself")
			}
		}
		f := openIn(t, dir)
		for _, rows := range done {
			if f.number("SELECT count(*) FROM "+rows) != 1 {
				t.Errorf("lost: %s", rows)
			}
		}
		for _, fault := range []string{
			"count(*) FROM pragma_integrity_check WHERE integrity_check != 'ok'",
			"count(*) FROM runs WHERE (SELECT count(*) FROM trials WHERE run = id) != 2",
			"count(*) - (SELECT count(*) FROM runs WHERE kind = 'run') FROM series",
			"count(spent) - (SELECT count(*) FROM runs WHERE kind = 'holdout') FROM series",
			"count(spent) - (SELECT count(answer) FROM spendings) FROM series",
		} {
			if n := f.number("SELECT " + fault); n != 0 {
				t.Errorf("%s = %d", fault, n)
			}
		}
	}
}
