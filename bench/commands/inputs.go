package commands

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/assay/assay/internal/atomicfile"
)

// An input is some generated files, in each size that is not 0.
type input struct {
	unit  string
	sizes [tenfold + 1]int
	write step
}

func (in input) String() string {
	if in.unit == "" {
		return ""
	}
	return fmt.Sprintf("%d, %d, %d %s", in.sizes[small], in.sizes[usual], in.sizes[tenfold], in.unit)
}

const (
	synthBars  = "assay synth --seed $SEED --bars $SIZE"
	synthPanel = "assay synth --seed $SEED --bars 1260 --symbols $SIZE --ragged"
	synthBook  = "assay synth --seed $SEED --events $SIZE --edge imbalance"
)

var (
	nothing = input{sizes: [...]int{0, 1, 0}}
	bars    = input{"bars", [...]int{1260, 2520, 25_200}, inTurn(do(synthBars+" --text headlines.csv -o bars.csv"), writeReturns)}
	panel   = input{"symbols", [...]int{10, 100, 1000}, inTurn(do(synthPanel+" -o bars.csv"), writeWeights)}
	book    = input{"events", [...]int{5000, 20_000, 200_000}, do(synthBook + " -o book.csv")}
	stocks  = input{"stocks", [...]int{50, 5000, 50_000}, inTurn(do("assay init screen"), writeStocks)}
	paths   = input{"paths", [...]int{5000, 20_000, 200_000}, nil}
	trials  = input{"trials", [...]int{4, 20, 200}, inTurn(do("assay synth --seed $SEED --bars 2520 -o bars.csv"), writeSearch)}
)

func (f folder) random() *rand.Rand { return rand.New(rand.NewPCG(uint64(f.seed), uint64(f.size))) }

// write makes a file. Its buffer keeps the first error, so fill need not look for any.
func (f folder) write(name string, fill func(*bufio.Writer) error) error {
	return atomicfile.Write(f.path(name), func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		return errors.Join(fill(buffered), buffered.Flush())
	})
}

// eachBar calls visit with the time, the symbol and the whole line of each bar.
func (f folder) eachBar(visit func(time, symbol, line string)) (header string, err error) {
	file, err := os.Open(f.path("bars.csv"))
	if err != nil {
		return "", err
	}
	lines := bufio.NewScanner(file)
	lines.Scan()
	for header = lines.Text(); lines.Scan(); {
		cells := strings.SplitN(lines.Text(), ",", 3)
		visit(cells[0], cells[1], lines.Text())
	}
	return header, errors.Join(lines.Err(), file.Close())
}

// derive writes a file with a header, and whatever line gives for each bar.
func (f folder) derive(name, header string, line func(time, symbol, whole string) string) error {
	return f.write(name, func(w *bufio.Writer) error {
		_, _ = w.WriteString(header + "\n")
		_, err := f.eachBar(func(time, symbol, whole string) { _, _ = w.WriteString(line(time, symbol, whole)) })
		return err
	})
}

func writeReturns(_ context.Context, at folder) error {
	random := at.random()
	return at.derive("returns.csv", "date,return", func(time, _, _ string) string {
		return fmt.Sprintf("%s,%.5f\n", time, 0.01*random.NormFloat64())
	})
}

func writeWeights(_ context.Context, at folder) error {
	random := at.random()
	return at.derive("weights.csv", "date,symbol,weight", func(time, symbol, _ string) string {
		return fmt.Sprintf("%s,%s,%.6f\n", time, symbol, random.Float64()/float64(at.size))
	})
}

// feed is the step that writes the bars of a paper account: all, or all but the last date's.
func feed(all bool) step {
	return func(_ context.Context, at folder) error {
		last := ""
		header, err := at.eachBar(func(time, _, _ string) { last = max(last, time) })
		if err != nil {
			return err
		}
		return at.derive("scratch/feed.csv", header, func(time, _, line string) string {
			if time == last && !all {
				return ""
			}
			return line + "\n"
		})
	}
}

func writeStocks(_ context.Context, at folder) error {
	random, answers, ratings := at.random(), []string{"yes", "no"}, []string{"AAA", "AA+", "AA", "A", "BBB"}
	return at.write("stocks.csv", func(w *bufio.Writer) error {
		_, _ = w.WriteString("symbol,dividend,esg,sales_growth\n")
		for i := range at.size {
			_, _ = fmt.Fprintf(w, "S%d,%s,%s,%d%%\n", i, answers[random.IntN(len(answers))], ratings[random.IntN(len(ratings))], random.IntN(40))
		}
		return nil
	})
}

// writeSearch writes a study in which each of a network's decays is traded in two ways.
func writeSearch(_ context.Context, at folder) error {
	var decays []string
	for i := range at.size / 2 {
		decays = append(decays, fmt.Sprintf("%.4f", 0.01*float64(i+1)))
	}
	return at.write("study.toml", func(w *bufio.Writer) error {
		_, err := fmt.Fprintf(w, "[search]\n\"model.l2\" = [%s]\n\"trade.short\" = [true, false]\n", strings.Join(decays, ", "))
		return err
	})
}
