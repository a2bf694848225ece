// Package program runs somebody else's strategy as a command: standard bars go
// to its standard input, and time,symbol,weight comes from its standard output.
package program

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

const (
	// The output may be this long: far more than a row for each bar needs.
	spareBytes, bytesPerCell = 8 << 20, 256
	// Of its standard error, this much is kept to show.
	tailBytes, tailLines = 2000, 12
	// lingering is how long a process that it started may keep its output open.
	lingering = 2 * time.Second
)

// Command is a line for the system's shell. It is safe for concurrent use.
type Command struct {
	Line    string
	Timeout time.Duration // for each run
}

// Weights runs the command on f, and returns a weight for each cell, NaN where it gave none.
func (c Command) Weights(ctx context.Context, f *market.Frame) ([]float64, error) {
	var bars bytes.Buffer
	if err := load.WriteCSV(&bars, f); err != nil {
		return nil, err
	}
	output, err := c.run(ctx, &bars, spareBytes+bytesPerCell*f.Cells())
	if err != nil {
		return nil, err
	}
	output = bytes.TrimSpace(withoutLaterRows(output, f.When(len(f.Times)-1)))
	first, _, hasRows := bytes.Cut(output, []byte("\n"))
	switch {
	case len(output) == 0:
		return nil, errors.New("the program printed nothing; it should print the header time,symbol,weight, and then a row for each decision")
	case !hasRows && bytes.HasSuffix(bytes.ToLower(first), []byte(",weight")): // no decision yet
		return market.Missing(f.Cells()), nil
	}
	weights, _, err := load.Weights(ctx, "the program's output", bytes.NewReader(output), f)
	if err != nil {
		return nil, fmt.Errorf("%w\nIts output starts with %q. It should be CSV headed time,symbol,weight, with any messages on standard error", err, table.Excerpt(string(first)))
	}
	return weights, nil
}

var standardTime = regexp.MustCompile(`^\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d)?`)

// withoutLaterRows drops the rows from after the last bar. A program that reads
// the real file prints them, and is better told so than that its times are wrong.
func withoutLaterRows(output []byte, last string) []byte {
	last = standardTime.FindString(last)
	kept := output[:0]
	for line := range bytes.Lines(output) {
		stamp := line[:min(len(line), len(last))]
		if string(stamp) <= last || !standardTime.Match(stamp) {
			kept = append(kept, line...)
		}
	}
	return kept
}

// run returns what the command prints. Neither it nor any process that it started outlives the call.
func (c Command) run(parent context.Context, input *bytes.Buffer, limit int) ([]byte, error) {
	ctx, stop := context.WithTimeout(parent, c.Timeout)
	defer stop()
	output, messages := &capped{limit: limit, full: stop}, &tail{}
	cmd := shell(ctx, c.Line)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, output, messages
	cmd.Cancel, cmd.WaitDelay = func() error { return killAll(cmd.Process) }, lingering
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting the program: %w", err)
	}
	err := cmd.Wait()
	sweep(cmd.Process)
	switch {
	case parent.Err() != nil:
		return nil, parent.Err()
	case output.overflowed:
		return nil, fmt.Errorf("the program printed more than %d MB and was stopped; it should print at most one row for each bar and symbol", limit>>20)
	case err == nil:
		return output.text, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("the program had not finished after %v and was stopped; if it needs longer, raise --timeout%s", c.Timeout, messages)
	case errors.Is(err, exec.ErrWaitDelay):
		return nil, fmt.Errorf("the program ended, but left a process running that held its output open; make it wait for what it starts%s", messages)
	}
	return nil, fmt.Errorf("the program `%s` failed: %w%s", c.Line, err, messages)
}

// capped keeps what is written to it, and calls full rather than pass its limit.
type capped struct {
	text       []byte
	limit      int
	full       func()
	overflowed bool
}

func (c *capped) Write(p []byte) (int, error) {
	if c.overflowed = c.overflowed || len(c.text)+len(p) > c.limit; c.overflowed {
		c.full()
	} else {
		c.text = append(c.text, p...)
	}
	return len(p), nil
}

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	t.text = t.text[:copy(t.text, t.text[max(len(t.text)-tailBytes, 0):])]
	return len(p), nil
}

// String returns the last lines, to end an error with.
func (t *tail) String() string {
	text := strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(string(t.text), ""), "\r\n", "\n"))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	return "\nIts standard error ended with:\n  " + strings.Join(lines[max(len(lines)-tailLines, 0):], "\n  ")
}
