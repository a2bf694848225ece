package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fakeYahoo stands in for the default source. It has three days of any symbol but NONE.
func fakeYahoo(t *testing.T) string {
	t.Helper()
	fresh(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/NONE") {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `{"chart":{"result":[{"meta":{"exchangeTimezoneName":"America/New_York"},
			"timestamp":[1709562600,1709649000,1709735400],"indicators":{"adjclose":[{"adjclose":[5,6,7]}],
			"quote":[{"open":[9,11,13],"high":[11,13,15],"low":[8,10,12],"close":[10,12,14],"volume":[1,2,3]}]}}]}}`)
	}))
	t.Cleanup(server.Close)
	t.Setenv("ASSAY_YAHOO_URL", server.URL)
	return server.URL
}

func TestFetchWritesAndUpdatesAFile(t *testing.T) {
	fakeYahoo(t)
	out, _ := exits(t, 0, "fetch aaa --to 2024-03-05")
	mentions(t, out, "AAA: 2 bars (2 new), 2024-03-04 to 2024-03-05, in AAA.csv")
	out, _ = exits(t, 0, "fetch AAA --to 2024")
	mentions(t, out, "3 bars (1 new)")
	want := "time,symbol,open,high,low,close,volume\n2024-03-04,AAA,4.5,5.5,4,5,1\n2024-03-05,AAA,5.5,6.5,5,6,2\n2024-03-06,AAA,6.5,7.5,6,7,3\n"
	if out, _ = exits(t, 0, "fetch AAA -o -"); out != want || mustRead(t, "AAA.csv") != want {
		t.Errorf("printed\n%sand wrote\n%s", out, mustRead(t, "AAA.csv"))
	}
}

func TestFetchUpdatesEverySymbolOfAPanel(t *testing.T) {
	exits(t, 0, "fetch AAA,BBB -o panel.parquet --to 2024-03-04 --base-url", fakeYahoo(t))
	out, _ := exits(t, 0, "fetch -o panel.parquet")
	mentions(t, out, "AAA: 3 bars (2 new)", "BBB: 3 bars (2 new)")
}

func TestFetchCarriesOnPastAnUnknownSymbol(t *testing.T) {
	fakeYahoo(t)
	out, errs := exits(t, 1, "fetch NONE ../UP --out prices --json")
	mentions(t, errs, "NONE", "check the symbol")
	var summary struct {
		Symbols []struct{ File string }
		Error   string
	}
	if err := json.Unmarshal([]byte(out), &summary); err != nil {
		t.Fatal(err)
	}
	want := filepath.Join("prices", "_.._UP.csv")
	if files, _ := os.ReadDir("."); len(files) != 1 || len(summary.Symbols) != 1 || summary.Symbols[0].File != want || summary.Error == "" {
		t.Errorf("printed %s and made %v", out, files)
	}
	mentions(t, mustRead(t, want), ",../UP,")
}

func TestFetchExplainsMistakes(t *testing.T) {
	address := fakeYahoo(t)
	t.Setenv("TIINGO_API_KEY", "")
	for line, want := range map[string]string{
		"":                          "name a symbol",
		"AAA --source stooq":        "yahoo, binance, alpaca, tiingo",
		"AAA --source tiingo":       "TIINGO_API_KEY",
		"AAA --interval 4h":         "1m, 2m, 5m, 15m, 30m, 1h, 1d, 1w, 1mo",
		"AAA --from 03/04/2024":     "2015-01-31",
		"AAA --from 2025 --to 2024": "before --from",
		"AAA -o a.xlsx":             ".csv or .parquet",
		"AAA -o .":                  "use --out",
		"AAA -o - --json":           "prints CSV",
	} {
		_, errs := exits(t, 2, "fetch "+line, "--base-url", address)
		mentions(t, errs, want)
	}
}
