package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/assay/assay/internal/realdata"
	"github.com/assay/assay/screen"
)

func screened(t *testing.T, files ...string) (r screen.Result) {
	t.Helper()
	text, _ := exits(t, 0, "screen --study study.toml --json", files...)
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTheScreenRecipeExplainsEachDecision(t *testing.T) {
	fresh(t)
	out, _ := exits(t, 0, "init screen")
	mentions(t, out, "assay screen")
	mustWrite(t, "s.csv", "symbol,dividend,esg,sales_growth\nLOW,yes,AA,18%\nTOP,yes,AAA,n/a\n")
	out, _ = exits(t, 0, "screen s.csv --study study.toml")
	mentions(t, strings.Join(strings.Fields(out), " "), "TOP 8 buy +3 (yes) +5 (AAA) missing LOW 7 no +3 (yes) 0 (AA) +4 (18%)", "1 of 2 stocks (TOP)")
	if r := screened(t, "s.csv", "--set", "screen.threshold=7"); len(r.Stocks) != 2 || r.Stocks[0].Score != 7 || !r.Stocks[0].Buy {
		t.Errorf("got %+v", r)
	}

	mustWrite(t, "s.csv", "symbol,dividend,esg,sales_growth,label\nP,yes,A,18%,buy\nQ,yes,B,30%,no\n")
	out, _ = exits(t, 0, "screen s.csv --study study.toml")
	mentions(t, out, "No weights can fit", "P, Q")

	_, errs := exits(t, 2, "screen s.csv")
	mentions(t, errs, "assay init screen")
	exits(t, 2, "screen s.csv --study study.toml --set screen.threshold=-1")
}

func TestTheValueScreenJoinsTheRealTables(t *testing.T) {
	financials, esg := realdata.Path(t, "fundamentals/sp500_financials.csv"), realdata.Path(t, "fundamentals/sp500_esg.csv")
	fresh(t)
	exits(t, 0, "init screen-value")
	r := screened(t, financials, esg)
	buys, total := 0, 0.0
	for _, stock := range r.Stocks {
		if total += stock.Score; stock.Buy {
			buys++
		}
	}
	if len(r.Stocks) != 505 || buys != 31 || total != 1748 { // from an outer join in pandas
		t.Errorf("%d stocks, %d buys, and scores that add up to %v", len(r.Stocks), buys, total)
	}
}
