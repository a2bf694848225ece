package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestResamplesMatchTheirReturns(t *testing.T) {
	random, series := rand.New(rand.NewPCG(1, 2)), runningSums(sample)
	means := make([]float64, 100_000)
	for i := range means {
		blocks := resample(nil, len(sample), 3, random)
		var drawn []float64
		for _, b := range blocks {
			drawn = append(drawn, sample[b.first:b.end]...)
		}
		if len(drawn) != len(sample) {
			t.Fatalf("drew %d bars", len(drawn))
		}
		if want := Sharpe(drawn, 1); !math.IsNaN(want) {
			near(t, "Sharpe", series.sharpe(blocks), want, 1e-9)
		}
		means[i] = Mean(drawn)
	}
	// Resampling without end gives 0.002633.
	near(t, "sd of the mean", SD(means), 0.002633, 3e-5)
}

func TestSharpeIntervalMatchesTheNormalOne(t *testing.T) {
	const n = 2520
	random := rand.New(rand.NewPCG(3, 4))
	r, other := normals(random, n, 5e-4, 0.01), normals(random, n, 0, 0.01)
	half, sharpe := 1.96*math.Sqrt(252.0/n), Sharpe(r, 252)

	low, high := SharpeInterval(r, nil, 252, BlockLength(n, 1), 1)
	near(t, "low", low, sharpe-half, 0.2*half)
	near(t, "high", high, sharpe+half, 0.2*half)
	if again, _ := SharpeInterval(r, nil, 252, BlockLength(n, 1), 1); again != low {
		t.Errorf("one seed gave %v and %v", low, again)
	}

	low, high = SharpeInterval(r, other, 252, 1, 1)
	near(t, "middle of a difference", (low+high)/2, sharpe-Sharpe(other, 252), 0.2*half)
	near(t, "width of a difference", (high-low)/2, half*math.Sqrt2, 0.2*half)

	low, high = SharpeInterval(r, r, 252, 5, 1)
	near(t, "width against itself", high-low, 0, 1e-12)
}

func TestSharpeIntervalOfARareTrader(t *testing.T) {
	r := make([]float64, 300)
	r[7] = 0.05
	if low, high := SharpeInterval(r, nil, 252, 5, 1); low != 0 || !(high > 0 && high < 3) {
		t.Errorf("interval = %v to %v", low, high)
	}
}

func BenchmarkSharpeInterval(b *testing.B) {
	r := normals(rand.New(rand.NewPCG(1, 2)), 1_000_000, 0, 0.01)
	for b.Loop() {
		SharpeInterval(r, nil, 252, BlockLength(len(r), 1), 1)
	}
}
