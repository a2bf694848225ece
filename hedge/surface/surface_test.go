package surface

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/assay/assay/hedge/pricing"
	"github.com/assay/assay/internal/near"
)

var trainOnce = sync.OnceValues(func() (*Surface, error) { return train(context.Background(), 1, 0) })

func trained(t *testing.T) *Surface {
	t.Helper()
	s, err := trainOnce()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// exact quotes a market from a month to two years, and from two deviations below the forward to one above.
func exact(h pricing.Heston) (quotes []Quote) {
	for _, years := range []float64{0.08, 0.25, 0.5, 1, 2} {
		for z := -2.0; z <= 1; z += 0.5 {
			k := z * math.Sqrt(h.MeanVariance(years)*years)
			implied := pricing.Implied(k, h.TimeValues(years, []float64{k})[0]) / math.Sqrt(years)
			quotes = append(quotes, Quote{Where: fmt.Sprint("line ", len(quotes)+2), Years: years, K: k, Implied: implied})
		}
	}
	return quotes
}

func calibrate(t *testing.T, quotes []Quote) (*Calibration, string) {
	t.Helper()
	c, warnings, err := trained(t).Calibrate(t.Context(), quotes, 0)
	if err != nil {
		t.Fatal(err)
	}
	return c, strings.Join(warnings, " ")
}

var equity = pricing.Heston{V0: 0.03, Kappa: 1.8, Theta: 0.05, Xi: 0.6, Rho: -0.65}

func TestTheNetworkIsWithinAFifthOfAPoint(t *testing.T) {
	if a := trained(t).Accuracy; !(a.RMS < 0.2 && a.RMS < a.P99 && a.P99 < a.Worst && a.Points > 10_000) {
		t.Errorf("%+v", a)
	}
}

func TestCalibrationFindsTheMarket(t *testing.T) {
	c, warnings := calibrate(t, exact(equity))
	near.All(t, "ratios to the truth", []float64{c.V0 / 0.03, c.Kappa / 1.8, c.Theta / 0.05, c.Xi / 0.6, c.Rho / -0.65}, []float64{1, 1, 1, 1, 1}, 0.1)
	if warnings != "" || c.Fitted != 35 {
		t.Errorf("%d fitted: %s", c.Fitted, warnings)
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		h := randomPlace(random).heston()
		c, _ := calibrate(t, exact(h))
		if !(c.RMS < 0.3) {
			t.Errorf("%+v was fitted by %+v, %.3f points away", h, c.Heston, c.RMS)
		}
	}
}

func TestTheFitIsMeasuredByTheExactPricer(t *testing.T) {
	quotes := exact(equity)
	for i := range quotes {
		quotes[i].Implied += 0.004 * float64(1-i%2*2)
	}
	c, _ := calibrate(t, quotes)
	var misses []float64
	for _, q := range quotes {
		misses = append(misses, pricing.Implied(q.K, c.TimeValues(q.Years, []float64{q.K})[0])/math.Sqrt(q.Years)-q.Implied)
	}
	near.Equal(t, "rms", c.RMS, 100*rms(misses), 1e-6)
	near.Equal(t, "rms against the noise", c.RMS, 0.4, 0.03)
}

func TestWhatLiesOutsideTheBoxIsSaid(t *testing.T) {
	clean, _ := calibrate(t, exact(equity))
	c, warnings := calibrate(t, append(exact(equity),
		Quote{Where: "line 90", Years: 1.0 / 365, Implied: 0.9}, Quote{Years: 9, Implied: 0.9}, Quote{Years: 0.08, K: -0.4, Implied: 0.6}))
	if c.Fitted != 35 || !strings.Contains(warnings, "3 of the 38 quotes, the first at line 90") || c.Quotes[36].Model == nil {
		t.Errorf("%d fitted: %s", c.Fitted, warnings)
	}
	near.Equal(t, "rms", c.RMS, clean.RMS, 0.005)

	wild := equity
	wild.Xi, wild.Kappa = 3.5, 6
	if c, warnings = calibrate(t, exact(wild)); !slices.Contains(c.AtEdge, "xi") || !strings.Contains(warnings, "xi stopped at the edge") {
		t.Errorf("%+v: %s", c.Heston, warnings)
	}
	if _, warnings = calibrate(t, exact(equity)[:7]); !strings.Contains(warnings, "one maturity") {
		t.Error(warnings)
	}
	if _, _, err := trained(t).Calibrate(t.Context(), exact(equity)[:4], 0); err == nil {
		t.Error("four quotes fixed five parameters")
	}
}

func TestOnlyAWholeFileOfThisFormatIsReused(t *testing.T) {
	dir, kept := t.TempDir(), *trained(t)
	stopped, stop := context.WithCancel(t.Context())
	stop() // so that any training fails at once
	load := func(text []byte) (*Surface, error) {
		if err := os.WriteFile(filepath.Join(dir, "heston-v1-seed1.json"), text, 0o600); err != nil {
			t.Fatal(err)
		}
		s, _, err := Load(stopped, dir, 1, 1)
		return s, err
	}
	encode := func(s Surface) []byte {
		text, err := json.Marshal(s)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	if s, err := load(encode(kept)); err != nil || !reflect.DeepEqual(*s, kept) {
		t.Errorf("it came back changed: %v", err)
	}
	later, short, changed := kept, kept, kept
	changed.Weights = slices.Concat([]float32{7}, kept.Weights[1:])
	later.Format, short.Weights = storedFormat+1, kept.Weights[1:]
	for i, text := range [][]byte{encode(later), encode(short), encode(changed), encode(kept)[:500], []byte("null"), nil} {
		if _, err := load(text); err == nil {
			t.Errorf("file %d was used", i)
		}
	}
}
