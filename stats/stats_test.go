package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var (
	sample    = []float64{.01, -.02, .015, .005, -.01, .02, -.005, .01}
	benchmark = []float64{.008, -.015, .01, 0, -.012, .014, .002, .003}
	ics       = []float64{.05, .08, .06, -.02, -.04, .01, .07, .09, .03, -.01}
	nan       = math.NaN()
)

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.9g, want %.9g", name, got, want)
	}
}

func normals(random *rand.Rand, n int, mean, sd float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = mean + sd*random.NormFloat64()
	}
	return x
}

// Values that are not worked out by hand come from numpy and scipy.
func TestReferenceValues(t *testing.T) {
	week := []float64{.01, -.005, .002, .007, -.004}
	paper := record{bars: 1250, sharpe: 2.5 / math.Sqrt(250), skew: -3, kurtosis: 10}
	paperBest := ExpectedMax(math.Sqrt(0.5/250), 100)
	for name, c := range map[string]struct{ got, want float64 }{
		"mean":                 {Mean(sample), 0.003125},
		"sd":                   {SD(sample), 0.0136113},
		"Sharpe":               {Sharpe(sample, 252), 3.644603},
		"Sharpe, stocks":       {Sharpe(week, 252), 4.813773},
		"Sharpe, crypto":       {Sharpe(week, 365), 5.793377},
		"Sharpe, hourly":       {Sharpe(week, 365*24), 28.381636},
		"Sharpe, 15 minutes":   {Sharpe(week, 252*26), 24.545524},
		"Sharpe, tiny returns": {Sharpe([]float64{1e-20, 2e-20, 3e-20}, 1), 2},
		"Sortino":              {Sortino(sample, 252), 6.123724},
		"Sortino, like losses": {Sortino([]float64{.03, -.01, .02, -.01, .01}, 1), 1.264911},
		"total return":         {TotalReturn([]float64{.1, -.5}), -0.45},
		"total return, ruin":   {TotalReturn([]float64{-1.5, -3, 1}), -1},
		"CAGR":                 {CAGR(sample, 8.0/252), 1.150900},
		"CAGR, two years":      {CAGR([]float64{.21}, 2), 0.1},
		"CAGR, ruin":           {CAGR([]float64{-2}, 2), -1},
		"drawdown":             {MaxDrawdown(sample), 0.02},
		"drawdown, first loss": {MaxDrawdown([]float64{-.20, .05, -.10}), 0.244},
		"drawdown, real peak":  {MaxDrawdown([]float64{44.0/40 - 1, 33.0/44 - 1, 42.0/33 - 1}), 0.25},
		"drawdown, ruin":       {MaxDrawdown([]float64{-2, -2}), 1},
		"drawdown, no bars":    {MaxDrawdown(nil), 0},
		"correlation":          {Correlation(sample, benchmark), 0.944573},
		"rank correlation":     {Correlation(Ranks([]float64{1, 2, 2, 4, 5}), Ranks([]float64{2, 1, 4, 3, 5})), 0.666886},
		"PSR":                  {PSR(sample, 0), 0.716565},
		"PSR, raw kurtosis":    {PSR([]float64{.02, -.01, .03, .01, -.02, .015, .005, .01}, 0), 0.862228},
		"expected max":         {ExpectedMax(1, 200), 2.765524},
		"expected max of one":  {ExpectedMax(nan, 1), 0},
		"DSR":                  {DSR(sample, 0.1, 10), 0.571389},
		"DSR, paper's bar":     {paperBest, 0.113172},
		"DSR, paper's":         {paper.confidence(paperBest), 0.900397},
		"track record":         {MinTrackRecord(sample, 0.1), 182.265504},
		"track record, never":  {MinTrackRecord(sample, 0.3), math.Inf(1)},
		"Newey-West t":         {NeweyWestT(ics, 2), 2.157963},
		"lags, by length":      {float64(NeweyWestLags(5000, 1)), 9},
		"lags, by horizon":     {float64(NeweyWestLags(5000, 10)), 20},
		"block, by length":     {BlockLength(1000, 1), 10},
		"block, by horizon":    {BlockLength(1000, 10), 20},
		"sample size, capped":  {EffectiveSampleSize([]float64{1, -1, 1, -1}, 1), 4},
	} {
		near(t, name, c.got, c.want, 6e-7)
	}
	near(t, "track record, normal", record{sharpe: 1 / math.Sqrt(252), kurtosis: 3}.barsNeeded(0), 684.15, 0.005)
	near(t, "sample size", EffectiveSampleSize(ics, 2), 8.3495, 5e-5)
	if got := Equity([]float64{1, -.25, -2, 1}); !slices.Equal(got, []float64{2, 1.5, 0, 0}) {
		t.Errorf("equity = %v", got)
	}
}

func TestUndefinedIsNaN(t *testing.T) {
	compounded := make([]float64, 500) // constant but for rounding
	for i := range compounded {
		compounded[i] = math.Pow(1.0001, float64(i+1))/math.Pow(1.0001, float64(i)) - 1
	}
	for name, x := range map[string][]float64{
		"empty": nil, "one": {.01}, "zeros": {0, 0, 0}, "tenths": slices.Repeat([]float64{.1}, 7),
		"compounded": compounded, "NaN": {.01, nan, .02}, "infinite": {.01, math.Inf(1), .02},
	} {
		low, _ := SharpeInterval(x, nil, 252, 2, 1)
		for figure, got := range map[string]float64{
			"Sharpe": Sharpe(x, 252), "Sortino": Sortino(x, 252), "PSR": PSR(x, 0), "DSR": DSR(x, 1, 5),
			"track record": MinTrackRecord(x, 0), "correlation": Correlation(x, x), "t": NeweyWestT(x, 2),
			"sample size": EffectiveSampleSize(x, 2), "interval": low,
		} {
			if !math.IsNaN(got) {
				t.Errorf("%s of %s = %v", figure, name, got)
			}
		}
	}
	for name, got := range map[string]float64{
		"drawdown": MaxDrawdown([]float64{-.1, nan, .1}), "CAGR": CAGR(sample, 0), "sd": SD([]float64{1}),
		"unequal lengths": Correlation(sample, ics), "ragged trials": EffectiveTrials([][]float64{sample, ics}),
	} {
		if !math.IsNaN(got) {
			t.Errorf("%s = %v", name, got)
		}
	}
}

func TestRanks(t *testing.T) {
	got := Ranks([]float64{5, nan, 2, 5, math.Inf(-1), 5})
	if !math.IsNaN(got[1]) || !slices.Equal(slices.Delete(got, 1, 2), []float64{4, 2, 4, 1, 4}) {
		t.Errorf("ranks = %v", got)
	}
}

func TestEffectiveTrials(t *testing.T) {
	// Mixtures of three orthogonal series, with correlations of 0.8, 0.2 and 0.2.
	mix := func(a, b, c float64) []float64 { return []float64{a + b + c, a - b - c, -a + b - c, -a - b + c} }
	b := (0.2 - 0.8*0.2) / 0.6
	near(t, "mixed", EffectiveTrials([][]float64{mix(1, 0, 0), mix(.8, .6, 0), mix(.2, b, math.Sqrt(1-.04-b*b))}), 2.2, 1e-12)
	near(t, "copies", EffectiveTrials([][]float64{sample, sample, sample}), 1, 1e-12)
	near(t, "opposites", EffectiveTrials([][]float64{mix(1, 0, 0), mix(-1, 0, 0)}), 2, 1e-12)
	near(t, "one flat", EffectiveTrials([][]float64{sample, make([]float64, 8)}), 2, 1e-12)
	near(t, "alone", EffectiveTrials([][]float64{sample}), 1, 0)
}

func TestSlidingWindowMatchesAutocovariances(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		x, lags := normals(random, 2+random.IntN(40), 1, 1), random.IntN(50)
		mean, want := Mean(x), 0.0
		for i := range x {
			for j := range x {
				want += max(0, 1-math.Abs(float64(i-j))/float64(lags+1)) * (x[i] - mean) * (x[j] - mean)
			}
		}
		near(t, "variance", varianceOfSum(x, mean, lags), want, 1e-10)
	}
}

// The expected values come from statsmodels' HAC errors without its correction.
func TestRegress(t *testing.T) {
	one, err := Regress(sample, [][]float64{benchmark}, 2)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "alpha", one.Alpha, 0.00155072, 5e-9)
	near(t, "beta", one.Betas[0], 1.259424, 5e-7)
	near(t, "t of alpha", one.AlphaT, 1.346718, 5e-7)

	two, err := Regress(sample, [][]float64{benchmark, {3e6, 1e6, -2e6, 4e6, 0, -1e6, 2e6, 5e6}}, 2)
	if err != nil {
		t.Fatal(err)
	}
	got := []float64{two.Alpha, two.Betas[0], two.Betas[1] * 1e6, two.AlphaT, two.BetaTs[0], two.BetaTs[1], two.RSquared}
	for i, want := range []float64{0.0012187065, 1.2656467316, 0.0002161567, 0.9287601085, 14.6496988835, 0.6097554911, 0.8937100279} {
		near(t, "two factors", got[i], want, 1e-9)
	}

	none, _ := Regress(ics, nil, 2)
	near(t, "no factors", none.AlphaT, 2.157963, 5e-7)
	if exact, _ := Regress(sample, [][]float64{sample}, 2); !math.IsNaN(exact.AlphaT) {
		t.Errorf("an exact fit has a t of %v", exact.AlphaT)
	}
}

func TestRegressRefuses(t *testing.T) {
	for name, factors := range map[string][][]float64{
		"repeated": {benchmark, benchmark}, "zeros": {make([]float64, 8)}, "constant": {slices.Repeat([]float64{.1}, 8)},
		"ragged": {ics}, "NaN": {append([]float64{nan}, benchmark[1:]...)}, "too many": slices.Repeat([][]float64{benchmark}, 7),
	} {
		if _, err := Regress(sample, factors, 2); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
