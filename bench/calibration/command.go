// Package calibration measures the verdict's error rates, by running the real
// pipeline on generated markets whose truth is known.
package calibration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/assay/assay/market/synth"
)

// Command prints a Markdown table of the rows that args name, or of all, each
// as soon as it is measured. A market depends only on its row and its number,
// so a row can be run in parts and the counts added.
func Command(ctx context.Context, args []string, out io.Writer) error {
	flags := pflag.NewFlagSet("bench calibration [ROW...]", pflag.ExitOnError)
	markets := flags.Int("markets", 0, "markets in each row; 0 for the row's own count")
	first := flags.Int("first", 1, "number of the first market, which is its seed within the row")
	threads := flags.Int("threads", 0, "cores to use; 0 for all")
	changes := flags.StringArray("set", nil, "change a key of every study, such as verdict.surrogates=39")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *markets < 0 || *first < 0 {
		return errors.New("--markets and --first cannot be negative")
	}
	chosen, err := choose(flags.Args())
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "| Row | Markets | Verdict `edge` | p ≤ 0.05 | t-test | DSR > 0.95 |\n|---|--:|--:|--:|--:|--:|")
	var pooled tally
	worlds := synth.Worlds()
	for _, r := range chosen {
		r.markets = cmp.Or(*markets, r.markets)
		t, err := r.measure(ctx, *first, *threads, *changes)
		if err != nil {
			return err
		}
		t.print(out, r.name)
		if i := slices.Index(worlds, r.name); i >= 0 {
			pooled.add(t)
			if worlds = slices.Delete(worlds, i, i+1); len(worlds) == 0 {
				pooled.print(out, "all worlds")
			}
		}
	}
	return nil
}

// choose returns the rows with those names, or all of them for no names.
func choose(names []string) (chosen []row, err error) {
	all := rows()
	if len(names) == 0 {
		return all, nil
	}
	var known []string
	for _, r := range all {
		known = append(known, r.name)
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no row %q; the rows are %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// print gives each count with its share and the share's standard error.
func (t tally) print(out io.Writer, name string) {
	fmt.Fprintf(out, "| %s | %d |", name, t.markets)
	n := float64(t.markets)
	for _, count := range []int{t.edge, t.lowP, t.tTest, t.dsr} {
		share := float64(count) / n
		fmt.Fprintf(out, " %.1f ± %.1f (%d) |", 100*share, 100*math.Sqrt(share*(1-share)/n), count)
	}
	fmt.Fprintln(out)
}
