package cli_test

import (
	"strings"
	"testing"

	"github.com/assay/assay/internal/near"
)

func TestRuleRecipesShowHindsightBesideTheWalkForward(t *testing.T) {
	for recipe, subject := range map[string]string{"rsi": "rsi", "momentum": "momentum", "dual-momentum": "dual-momentum", "rule": "rule", "meta": "gbm"} {
		fresh(t)
		exits(t, 0, "synth --years 5 --symbols 3 -o a.csv")
		mustWrite(t, "a.csv", strings.ReplaceAll(mustRead(t, "a.csv"), "S3", "TLT"))
		exits(t, 0, "init "+recipe)
		r := resultOf(t, "run a.csv --study study.toml --set verdict.surrogates=1")
		if s := r.Strategies[0]; s.Name != subject || s.Trades == 0 || (r.BestTrial == nil) != (recipe == "meta") || len(r.Panel.Symbols) != 3 {
			t.Errorf("%s: %s made %d trades", recipe, s.Name, s.Trades)
		}
	}
}

func TestOutsideScoresGiveTheSamePortfolioAndTables(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 4 --symbols 10 --edge ar --sharpe 3 -o a.csv")
	const portfolio = " --set trade.portfolio=top --set trade.top=3 --set trade.buffer=0.4 --set trade.cash_rate=0.02"
	run := resultOf(t, "run a.csv --out o --set split.holdout=0 --set verdict.surrogates=0 --set model.kind=ridge"+portfolio)
	priced := resultOf(t, "backtest a.csv --scores o/predictions.csv"+portfolio)
	near.Equal(t, "Sharpe", priced.Strategies[0].Sharpe, run.Strategies[0].Sharpe, 1e-12)
	near.Equal(t, "ICIR", priced.Diagnostics.Forecast.ICIR, run.Diagnostics.Forecast.ICIR, 1e-12)
	if q := priced.Panel.Quantiles; len(q) != 5 || q[0] >= q[2] || q[2] >= q[4] {
		t.Errorf("returns by quantile are %v", q)
	}
}

func TestAStaticTiltEarnsNoTimingAndIsNamed(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 30 --symbols 3 -o a.csv")
	mustWrite(t, "p.csv", "time,symbol,weight\n2000-01-04,S1,0.7\n2000-01-04,S2,0.3\n")
	r := resultOf(t, "backtest a.csv --positions p.csv")
	near.Equal(t, "timing ratio", r.Strategies[0].TimingRatio, 0.0, 0)
	mentions(t, strings.Join(r.Warnings, " "), "static tilt", "Alpha")
}
