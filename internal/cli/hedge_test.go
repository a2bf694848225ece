package cli_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/hedge/pricing"
	"github.com/assay/assay/internal/near"
	"github.com/assay/assay/result"
)

const quickHedge = " --set hedge.paths=3000 --set hedge.test_paths=5000 --set hedge.epochs=6"

func TestTheHedgeRecipeComparesFourHedges(t *testing.T) {
	fresh(t)
	out, _ := exits(t, 0, "init hedge")
	mentions(t, out, "assay hedge --study")
	out, _ = exits(t, 0, "hedge --study study.toml --out o"+quickHedge)
	mentions(t, out, "50 bp", "CVaR 95%", "Against the band", "report.html")
	mentions(t, mustRead(t, "o/report.html"), "The distribution of profit", "The learned band", "20 days before expiry")

	again, _ := exits(t, 0, "hedge --study o/study.toml --out o --threads 1")
	if again != out {
		t.Errorf("the saved study gave\n%s\nand not\n%s", again, out)
	}
	r := decoded[struct{ Strategies []map[string]any }](t, 0, "hedge --cost-bps 0 --risk variance"+quickHedge)
	for i, name := range []string{"network", "none", "delta", "band"} {
		if s := r.Strategies[i]; s["name"] != name || s["cost"] != 0.0 || s["cvar"] == nil || s["mean"] == nil || s["sd"] != s["risk"] {
			t.Errorf("%s is %v", name, s)
		}
	}
	_, errs := exits(t, 2, "hedge --cost-bps -1")
	mentions(t, errs, "hedge.cost_bps")
	exits(t, 1, "hedge --out ."+quickHedge) // it would replace the user's study.toml
}

func TestHedgingOnBarsKeepsOffTheHoldoutAndCountsNoTry(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 5 -o a.csv")
	r := decoded[result.Hedge](t, 0, "hedge a.csv"+quickHedge)
	lines := strings.Split(mustRead(t, "a.csv"), "\n")
	if b := r.Market.Bars; r.Market.Steps != 21 || b.Training.Returns+b.Test.Returns > len(lines)*9/10 {
		t.Errorf("%d steps from %+v, of %d lines", r.Market.Steps, b, len(lines))
	}
	mentions(t, strings.Join(r.Notes, " "), "holdout")
	// The history's own noise dwarfs that of 5,000 paths.
	if none := r.Strategies[1]; none.Errors.Mean < 3*none.SD/math.Sqrt(5000) {
		t.Errorf("a standard error of %v, for an SD of %v", none.Errors.Mean, none.SD)
	}
	if runs := decoded[struct{ Runs []any }](t, 0, "trials").Runs; len(runs) > 0 {
		t.Errorf("the ledger has %v", runs)
	}
	exits(t, 2, "hedge a.csv --set hedge.market=heston")
}

func TestTheSurfaceIsKeptAndCalibrates(t *testing.T) {
	fresh(t)
	out, _ := exits(t, 0, "hedge surface")
	mentions(t, out, "kappa", "volatility points")
	kept := filepath.Join(os.Getenv("ASSAY_HOME"), "surfaces", "heston-v1-seed1.json")
	marked := mustRead(t, kept) + "\n\n" // which training would erase
	mustWrite(t, kept, marked)

	market, quotes := pricing.Heston{V0: 0.04, Kappa: 2, Theta: 0.06, Xi: 0.5, Rho: -0.7}, "strike,years,iv\n"
	for _, years := range []float64{0.1, 0.5, 2} {
		for _, strike := range []float64{42, 46, 50, 54} {
			k := math.Log(strike/50) - 0.03*years
			quotes += fmt.Sprintln(strike, ",", years, ",", pricing.Implied(k, market.TimeValues(years, []float64{k})[0])/math.Sqrt(years))
		}
	}
	mustWrite(t, "<b>.csv", quotes)
	r := decoded[result.Surface](t, 0, "hedge surface <b>.csv --spot 50 --rate 0.03 --out o")
	near.Equal(t, "rho", r.Calibration.Rho, -0.7, 0.03)
	if r.Calibration.RMS > 0.1 || mustRead(t, kept) != marked {
		t.Errorf("%v points off, by %+v", r.Calibration.RMS, r.Accuracy)
	}
	mentions(t, mustRead(t, "o/report.html"), "&lt;b&gt;.csv", "730 days")
	_, errs := exits(t, 1, "hedge surface <b>.csv")
	mentions(t, errs, "--spot")

	mustWrite(t, "zigzag.csv", "moneyness,days,iv\n0.9,90,0.2\n0.95,90,0.5\n1,90,0.2\n1.05,90,0.5\n1.1,90,0.2\n1,180,0.3\n")
	out, _ = exits(t, 0, "hedge surface zigzag.csv")
	mentions(t, out, "POOR FIT")
}
