package tree

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// WithoutAssembly switches to plain Go, until restore is called.
func WithoutAssembly() (restore func()) {
	before := simd
	simd = assembly{}
	return func() { simd = before }
}

func featureOf(values []float32, bins int, categorical bool) feature {
	var keys []uint32
	for _, x := range values {
		keys = append(keys, keyOf(x))
	}
	sortKeys(keys, make([]uint32, len(keys)))
	return newFeature(keys, bins, categorical)
}

func TestBinsShareTheRows(t *testing.T) {
	const top = math.MaxFloat32
	for _, c := range []struct {
		values, want []float32
		bins         int
	}{
		{[]float32{8, 7, 6, 5, 4, 3, 2, 1}, []float32{2.5, 4.5, 6.5, top}, 4},
		{[]float32{0, 0, 0, 0, 0, 0, 1, 2, 3, 4}, []float32{0.5, 2.5, top}, 3},
		{[]float32{-1, 1, 5, 5, 5, 5, 5, 5, 5, 5}, []float32{0, 3, top}, 3},
		{[]float32{0, float32(math.Copysign(0, -1))}, []float32{top}, 3},
		{nil, []float32{top}, 3},
	} {
		if got := featureOf(c.values, c.bins, false).edges; !slices.Equal(got, c.want) {
			t.Errorf("%v has edges %v, want %v", c.values, got, c.want)
		}
	}
}

func TestEveryNumberLiesWithinItsBin(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for bins := 2; bins <= maxBins; bins++ {
		values := []float32{0, math.MaxFloat32, -math.MaxFloat32, math.SmallestNonzeroFloat32}
		for range rng.IntN(300) {
			if x := math.Float32frombits(rng.Uint32()); math.Abs(float64(x)) < math.MaxFloat32 {
				values = append(values, x, math.Nextafter32(x, 0))
			}
		}
		f := featureOf(values, bins, false)
		if len(f.edges) > bins || !slices.IsSorted(f.edges) {
			t.Fatalf("%d bins have edges %v", bins, f.edges)
		}
		for _, x := range values {
			if want, _ := slices.BinarySearch(f.edges, x); int(f.bin(x)) != want+1 {
				t.Fatalf("%v is in bin %d, want %d", x, f.bin(x), want+1)
			}
		}
	}
}

func TestTheRarestCategoriesCountAsMissing(t *testing.T) {
	values := []float32{-1, 999}
	for category := range maxBins {
		values = append(values, float32(category), float32(category))
	}
	f := featureOf(values, 2, true)
	if got := []uint8{f.bin(-1), f.bin(0), f.bin(0.5), f.bin(254), f.bin(999)}; !slices.Equal(got, []uint8{missingBin, 1, missingBin, 255, missingBin}) {
		t.Errorf("got bins %v", got)
	}
}
