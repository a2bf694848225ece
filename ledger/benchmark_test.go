package ledger

import (
	"fmt"
	"testing"

	"github.com/assay/assay/market"
)

// panel returns ten years of stocks that correlate with each other at 0.5.
func panel(firstSeed uint64, symbols, bars int) *market.Frame {
	common := noise(0, bars)
	series := make([]market.Series, symbols)
	for i := range series {
		seed := firstSeed + uint64(i)
		series[i] = keep(compound(fmt.Sprint("S", seed), mix(common, 0.707, seed)), func(i int) bool { return i%7 < 5 })
	}
	return frameOf(series...)
}

// BenchmarkRun is a run's whole visit to a ledger of 4,000 series and 2,000 runs.
func BenchmarkRun(b *testing.B) {
	const days = 3650
	dir := b.TempDir()
	f := openIn(b, dir)
	visit := func(b *testing.B, frame *market.Frame) {
		l := must(Open(b.Context(), dir))
		f.Ledger = l
		entry := f.record(0.1, Run{Trials: trials(1)}, must(l.Identify(b.Context(), frame)))
		must(l.Draws(b.Context(), entry))
		check(b, l.Finish(b.Context(), entry, Summary{}))
		check(b, l.Close())
	}
	f.record(0.1, Run{}, must(f.Identify(b.Context(), panel(1, 4000, days))))
	for i := range uint64(2000) {
		f.record(0.1, Run{Trials: trials(1)}, must(f.Identify(b.Context(), panel(1+i%200, 1, days))))
	}
	check(b, f.Close())
	unseen, longer := uint64(1e6), days
	for _, symbols := range []int{1, 117, 4000} {
		for _, c := range []struct {
			name  string
			frame func() *market.Frame
		}{
			{"known", func() *market.Frame { return panel(1, symbols, days) }},
			{"longer", func() *market.Frame { longer += 7; return panel(1, symbols, longer) }},
			{"unseen", func() *market.Frame { unseen += 1e4; return panel(unseen, symbols, days) }},
		} {
			b.Run(fmt.Sprint(symbols, "/", c.name), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					frame := c.frame()
					b.StartTimer()
					visit(b, frame)
				}
			})
		}
	}
}

func BenchmarkSaveDraw(b *testing.B) {
	f := fresh(b)
	entry := f.try(stock(1, 0, 300))
	for i := 0; b.Loop(); i++ {
		check(b, f.SaveDraw(b.Context(), entry, i, 0.5))
	}
}
