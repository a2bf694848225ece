package feature

import (
	"slices"
	"testing"
)

// Several symbols, so that the processor cannot learn one series' branches.
var benchLengths = slices.Repeat([]int{5000}, 20)

func perCell(b *testing.B, cells int, job func()) {
	for b.Loop() {
		job()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*cells), "ns/cell")
}

func BenchmarkFunction(b *testing.B) {
	f := walk(1, benchLengths...)
	for _, text := range append(everyFunction(), "close", "high - low", "high / low", "rank(close)") {
		s := compile(b, f, text)
		b.Run(text, func(b *testing.B) { perCell(b, f.Cells(), func() { s.Stream(f, func(int, int, []float64) {}) }) })
	}
}

func BenchmarkMatrix(b *testing.B) {
	f := walk(1, benchLengths...)
	for _, preset := range []string{"compact", "classic"} {
		s := compile(b, f, preset)
		b.Run(preset, func(b *testing.B) { perCell(b, f.Cells(), func() { s.Matrix(f) }) })
	}
}

func BenchmarkVolatility(b *testing.B) {
	f := walk(1, benchLengths...)
	perCell(b, f.Cells(), func() { Volatility(f) })
}
