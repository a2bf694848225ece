package kernel

import (
	"math/rand/v2"
	"testing"
)

func BenchmarkWideLayer(b *testing.B) {
	const units, batch = 256, 512
	for _, d := range Paths() {
		filled := func(rows, cols int) *Matrix {
			return filledWith(d, rows, cols, rand.Float32)
		}
		w := filled(1, units*(units+1)).Reshape(0, units, units+1)
		x, y, reversed := filled(units+1, batch), filled(units, batch), w.T().Slice(0, units)
		dx := d.New(units, batch)
		for _, pass := range []struct {
			name string
			run  func()
		}{
			{"forward", func() { d.MatMul(dx, w, x, ReLU) }},
			{"backward", func() { d.MatMul(dx, reversed, y, Identity) }},
			{"weights", func() { d.MatMulT(w, y, x) }},
		} {
			b.Run(d.Name()+"/"+pass.name, func(b *testing.B) {
				for b.Loop() {
					pass.run()
				}
				b.ReportMetric(2*units*units*batch*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
	}
}
