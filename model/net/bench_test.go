package net

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/assay/assay/model"
)

// generated returns one symbol's rows of normal features, with an outcome that
// is signal plus unit noise. Classes cut the outcome at 0, or at ±0.5.
func generated(rows, features, classes int, signal func(x []float32) float32) model.Dataset {
	random := rand.New(rand.NewPCG(1, 1))
	d := model.Dataset{Classes: classes, Symbol: make([]int32, rows)}
	for j := range features {
		d.Features = append(d.Features, fmt.Sprint("x", j))
	}
	for i := range int32(rows) {
		for range features {
			d.Matrix = append(d.Matrix, float32(random.NormFloat64()))
		}
		y := signal(d.Row(i)) + float32(random.NormFloat64())
		d.Rows, d.Bar, d.Known, d.Outcome = append(d.Rows, i), append(d.Bar, i), append(d.Known, i+2), append(d.Outcome, y)
		if classes > 0 {
			d.Class = append(d.Class, uint8(min(max(y+float32(classes)/2, 0), float32(classes-1))))
		}
	}
	return d
}

func noise([]float32) float32 { return 0 }

// BenchmarkFit times whole fits. Each runs 35 epochs, as is typical on noise,
// and validates from the 20th; a row is one training row in one epoch.
func BenchmarkFit(b *testing.B) {
	for _, c := range []struct{ rows, features, hidden, classes int }{
		{500, 10, 16, 0}, {2000, 10, 16, 0}, {8000, 10, 16, 0}, {1000, 40, 4, 3},
	} {
		b.Run(fmt.Sprintf("%dx%d-%d-%d", c.rows, c.features, c.hidden, max(c.classes, 1)), func(b *testing.B) {
			s := model.Defaults()
			s.Hidden, s.Epochs, s.Patience = []int{c.hidden}, 35, 35
			learner, train := New(s, model.ZScore), generated(c.rows, c.features, c.classes, noise)
			head, _ := train.PurgedTail(s.Validation)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := learner.Fit(b.Context(), train, 1); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*head.Len()*s.Epochs*s.Seeds)/1e6/b.Elapsed().Seconds(), "Mrows/s")
		})
	}
}
