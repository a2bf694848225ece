package pricing_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/hedge/pricing"
	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/internal/property"
)

// Alan Lewis's reference prices, as QuantLib's test suite quotes them from
// financepress.com/2019/02/15/heston-model-reference-prices: spot 100, a rate of 1%, a yield of 2%.
func TestHestonMatchesLewis(t *testing.T) {
	for _, c := range []struct{ v0, years, strike, put, call float64 }{
		{0.04, 1, 80, 7.958878113256768, 26.774758743998854},
		{0.04, 1, 90, 12.017966707346305, 20.933349000596710},
		{0.04, 1, 100, 17.055270961270109, 16.070154917028834},
		{0.04, 1, 110, 23.017825898442801, 12.132211516709845},
		{0.04, 1, 120, 29.811026202682472, 9.024913483457836},
		{0.01, 0.01, 90, 4.5183603586862e-8, 9.989001595065277},
		{0.01, 0.01, 95, 0.000461954855654, 4.989963479738160},
		{0.01, 0.01, 100, 0.477781171629505, 0.467782671512844},
		{0.01, 0.01, 105, 5.009501052563650, 2.527447823195e-6},
		{0.01, 0.01, 110, 10.008998550115124, 1.29932760e-13},
	} {
		k, unit := math.Log(c.strike/100)+0.01*c.years, 100*math.Exp(-0.02*c.years)
		value := pricing.Heston{V0: c.v0, Kappa: 4, Theta: 0.25, Xi: 1, Rho: -0.5}.TimeValues(c.years, []float64{k})[0]
		near.Equal(t, fmt.Sprint("put ", c), unit*(value+pricing.Intrinsic(k, true)), c.put, 1e-9)
		near.Equal(t, fmt.Sprint("call ", c), unit*(value+pricing.Intrinsic(k, false)), c.call, 1e-9)
	}
}

func TestHestonMatchesSciPy(t *testing.T) {
	text, err := os.ReadFile("testdata/heston.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		pricing.Heston
		Years     float64
		Ks, Calls []float64
	}
	if err := json.Unmarshal(text, &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	for _, c := range cases {
		calls := c.TimeValues(c.Years, c.Ks)
		for i, k := range c.Ks {
			calls[i] += pricing.Intrinsic(k, false)
		}
		near.All(t, fmt.Sprint(c.Heston, c.Years), calls, c.Calls, 2e-11)
	}
}

func TestBlackMatchesSciPy(t *testing.T) {
	k, sd := math.Log(1.1), 0.3
	delta, gamma := pricing.Greeks(k, sd)
	near.All(t, "call, put, delta, gamma", []float64{pricing.Black(k, sd), pricing.Black(-k, sd), delta, gamma},
		[]float64{0.08141012048964, 0.07400920044513, 0.43340941232851, 1.31123904439742}, 1e-12)
}

func TestImpliedInvertsBlack(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		sd := rapid.Float64Range(0.002, 4).Draw(t, "sd")
		k := sd * rapid.Float64Range(-7, 7).Draw(t, "deviations")
		if got := pricing.Implied(k, pricing.Black(k, sd)); !(math.Abs(got/sd-1) < 1e-7) {
			t.Fatalf("got %v", got)
		}
	})
	for _, value := range []float64{0, -1, 0.95, math.NaN()} {
		near.Equal(t, "an impossible value's sd", pricing.Implied(-0.1, value), math.NaN(), 0)
	}
}
