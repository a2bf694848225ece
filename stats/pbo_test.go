package stats

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPBOReference(t *testing.T) {
	// Blocks of two returns with a given mean and equal sums of squares rank by that mean.
	trials := make([][]float64, 3)
	for _, means := range [][]float64{{9, 1, 4}, {-3, 2, 0}, {5, 4, -2}, {6, 0, 8}} {
		for i, mean := range means {
			away := math.Sqrt(100 - mean*mean)
			trials[i] = append(trials[i], mean+away, mean-away)
		}
	}
	got := PBO(trials, 4, 1)
	near(t, "PBO", got.PBO, 4.0/6, 1e-15)
	near(t, "splits", float64(got.Splits), 6, 0)
}

// naivePBO builds both halves of every split. It does not expect ties.
func naivePBO(trials [][]float64, blocks int) (o Overfit) {
	for set := range uint(1) << blocks {
		if bits.OnesCount(set) != blocks/2 {
			continue
		}
		var sharpes [2][]float64
		for _, x := range trials {
			var halves [2][]float64
			for b := range blocks {
				halves[set>>b&1] = append(halves[set>>b&1], x[b*len(x)/blocks:(b+1)*len(x)/blocks]...)
			}
			sharpes[0], sharpes[1] = append(sharpes[0], Sharpe(halves[0], 1)), append(sharpes[1], Sharpe(halves[1], 1))
		}
		omega := Ranks(sharpes[1])[slices.Index(sharpes[0], slices.Max(sharpes[0]))] / float64(len(trials)+1)
		o = Overfit{o.PBO + float64(count(omega <= 0.5)), o.MeanLogit + math.Log(omega/(1-omega)), o.Splits + 1}
	}
	return Overfit{o.PBO / float64(o.Splits), o.MeanLogit / float64(o.Splits), o.Splits}
}

func TestPBOMatchesNaive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for blocks := 2; blocks <= 16; blocks += 2 {
		trials, bars := make([][]float64, 2+random.IntN(20)), 40+random.IntN(20)
		for i := range trials {
			trials[i] = normals(random, bars, -0.1, 0.5+random.Float64())
		}
		got, want := PBO(trials, blocks, 1), naivePBO(trials, blocks)
		near(t, "PBO", got.PBO, want.PBO, 1e-12)
		near(t, "logit", got.MeanLogit, want.MeanLogit, 1e-10)
		if threaded := PBO(trials, blocks, 3); got.Splits != want.Splits || threaded != got {
			t.Errorf("%d blocks: %v on one thread, %v on three, want %v", blocks, got, threaded, want)
		}
	}
}

func TestPBOWithTiesAndFlatTrials(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	good, bad := normals(random, 80, 1, 0.5), normals(random, 80, -1, 0.5)
	flat, constant := make([]float64, 80), slices.Repeat([]float64{0.1}, 80)
	for name, c := range map[string]struct {
		trials     [][]float64
		pbo, logit float64
	}{
		"copies are a coin toss":    {[][]float64{good, good, good, good}, 0.5, 0},
		"a winner beats flat":       {[][]float64{flat, good, flat}, 0, math.Log(3)},
		"flat beats a loser":        {[][]float64{bad, flat}, 0, math.Log(2)},
		"constant counts as flat":   {[][]float64{constant, good}, 0, math.Log(2)},
		"tied winners share a rank": {[][]float64{good, bad, good, flat}, 0, math.Log(3.5 / 1.5)},
	} {
		got := PBO(c.trials, 8, 1)
		near(t, name, got.PBO, c.pbo, 1e-12)
		near(t, name+", logit", got.MeanLogit, c.logit, 1e-12)
	}
	for name, got := range map[string]Overfit{
		"none": PBO(nil, 8, 1), "one": PBO([][]float64{good}, 8, 1), "all flat": PBO([][]float64{flat, constant}, 8, 1),
		"ragged": PBO([][]float64{good, bad[1:]}, 8, 1), "NaN": PBO([][]float64{good, append([]float64{nan}, bad[1:]...)}, 8, 1),
		"odd": PBO([][]float64{good, bad}, 7, 1), "too many": PBO([][]float64{good, bad}, MaxBlocks+2, 1),
		"too short": PBO([][]float64{good[:6], bad[:6]}, 8, 1),
	} {
		if !math.IsNaN(got.PBO) || got.Splits != 0 {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestScansMatchPlainGo(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	sameBits := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	for trials := 1; trials < 5*lanes; trials++ {
		n := (trials + lanes - 1) / lanes * lanes
		x, y := make([]float64, 2*n), make([]float64, 2*n)
		for i := range trials {
			x[i], y[i], x[n+i], y[n+i] = random.NormFloat64(), -1, 1+random.Float64(), 2
		}
		got, want := make([]float64, n+1), make([]float64, n+1) // the last must stay 0
		if top, wantTop := score(got[:n], x, y), scorePlain(want[:n], x, y); top != wantTop || !slices.EqualFunc(got, want, sameBits) {
			t.Fatalf("scores %v with top %v, want %v with %v", got, top, want, wantTop)
		}
		for _, own := range want[:trials] {
			below, upTo := rank(want[:n], own)
			if wantBelow, wantUpTo := rankPlain(want[:n], own); below != wantBelow || upTo != wantUpTo {
				t.Fatalf("rank %d to %d, want %d to %d", below, upTo, wantBelow, wantUpTo)
			}
		}
	}
}
