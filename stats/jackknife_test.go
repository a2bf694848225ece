package stats_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assay/assay/stats"
)

func TestBlockMeanOfAFewIsStudents(t *testing.T) {
	// The standard error is sqrt(2.5/5), and t on 4 degrees of freedom 2.7764.
	if mean, margin := stats.BlockMean([]float64{1, 2, 3, 4, 5}); mean != 3 || math.Abs(margin-1.9632) > 1e-4 {
		t.Errorf("%v ± %v", mean, margin)
	}
	if mean, margin := stats.BlockMean(nil); !math.IsNaN(mean) || !math.IsNaN(margin) {
		t.Errorf("of nothing: %v ± %v", mean, margin)
	}
}

func TestBlockMeanCoversADependentSeries(t *testing.T) {
	random, x, covered := rand.New(rand.NewPCG(1, 0)), make([]float64, 4000), 0
	for range 500 {
		for i := 1; i < len(x); i++ {
			x[i] = 0.9*x[i-1] + random.NormFloat64()
		}
		if mean, margin := stats.BlockMean(x); math.Abs(mean) < margin {
			covered++
		}
	}
	if covered < 460 || covered > 490 {
		t.Errorf("%d of 500 intervals hold the true mean", covered)
	}
}
