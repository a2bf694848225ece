// Package commands times each of assay's commands, and the library's main entry
// points, on a small input, a usual one and ten times that.
package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// The sizes of an input.
const (
	small = iota
	usual
	tenfold
)

const heading = `Seed %d. A cell is seconds, CPU seconds and peak MiB, on two threads. Growth is in CPU seconds,
from the usual input to ten times that. Gain is of two threads over one, on the usual input.
No peak shows as less than that of this program, about what the row version gives.

| Row | Sizes | Small | Usual | Ten times | Growth | Gain |
|---|---|--:|--:|--:|--:|--:|
`

// Command runs the rows that args name, or all, and prints a table.
func Command(ctx context.Context, args []string, w io.Writer) error {
	flags := pflag.NewFlagSet("bench commands", pflag.ExitOnError)
	seed := flags.Uint32("seed", rand.Uint32(), "of the inputs (default: a fresh one)")
	flags.Lookup("seed").DefValue = "0"
	program := flags.String("assay", "", "the absolute path of the program to time (default: build it)")
	entry := flags.String("call", "", "only call this entry point of the library, on bars.csv; its rows do so")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *entry != "" {
		return call(ctx, *entry)
	}
	chosen, err := choose(flags.Args())
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "assay-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	r := &rig{dir: dir, assay: *program, seed: *seed}
	if r.assay == "" {
		if r.assay, err = build(ctx, dir); err != nil {
			return err
		}
	}
	return r.table(ctx, chosen, w)
}

// choose returns the rows that have one of the names, alone or before a hyphen.
func choose(names []string) ([]row, error) {
	matches := func(r row, name string) bool { return r.name == name || strings.HasPrefix(r.name, name+"-") }
	var known []string
	for _, r := range rows {
		known = append(known, r.name)
	}
	for _, name := range names {
		if !slices.ContainsFunc(rows, func(r row) bool { return matches(r, name) }) {
			return nil, fmt.Errorf("there is no row %s; the rows are %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return matches(r, name) })
	}), nil
}

func build(ctx context.Context, dir string) (string, error) {
	out, err := exec.CommandContext(ctx, "go", "build", "-o", dir, "github.com/assay/assay/cmd/assay").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return exec.LookPath(dir + string(os.PathSeparator) + "assay")
}

// table prints each row as soon as it is measured. One that fails does not stop the rest.
func (r *rig) table(ctx context.Context, chosen []row, w io.Writer) error {
	_, err := fmt.Fprintf(w, heading, r.seed)
	for _, row := range chosen {
		line, failed := r.line(ctx, row)
		if failed != nil {
			failed = fmt.Errorf("%s: %w", row.name, failed)
		} else {
			_, failed = fmt.Fprintf(w, "| %s |\n", strings.Join(line, " | "))
		}
		err = errors.Join(err, failed)
	}
	return err
}

func (r *rig) line(ctx context.Context, row row) ([]string, error) {
	in, times, growth, gain := row.input, make([]string, tenfold+1), "", ""
	var laps [tenfold + 1]lap
	for size, n := range in.sizes {
		if n == 0 {
			continue
		}
		var err error
		if laps[size], err = r.fastest(ctx, row, n, 2); err != nil {
			return nil, err
		}
		times[size] = laps[size].String()
	}
	if in.sizes[tenfold] > 0 {
		growth = fmt.Sprintf("%.1fx", laps[tenfold].cpu/laps[usual].cpu)
	}
	if row.scales {
		alone, err := r.fastest(ctx, row, in.sizes[usual], 1)
		if err != nil {
			return nil, err
		}
		gain = fmt.Sprintf("%.2fx", alone.seconds/laps[usual].seconds)
	}
	return slices.Concat([]string{"`" + row.name + "`", in.String()}, times, []string{growth, gain}), nil
}
