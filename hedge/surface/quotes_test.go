package surface_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/hedge/surface"
	"github.com/assay/assay/internal/near"
)

func read(t *testing.T, text string, source surface.Source) ([]surface.Quote, string, error) {
	t.Helper()
	source.Path = filepath.Join(t.TempDir(), "q.csv")
	if err := os.WriteFile(source.Path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	quotes, _, warnings, err := surface.Read(t.Context(), source)
	return quotes, strings.Join(warnings, " "), err
}

// Every table has the same two options, at a spot of 100, 5% interest and a yield of 1%: strike 90 for 73
// days at 25% volatility, and 110 for a year at 20%. The prices are Black-Scholes's, by SciPy.
func TestQuotesAsPeopleSaveThem(t *testing.T) {
	given := surface.Source{Spot: 100, Rate: 0.05, Dividend: 0.01}
	dated, rates := given, given
	dated.Date, rates.Spot = "2023-01-02", 0
	for name, c := range map[string]struct {
		text   string
		source surface.Source
	}{
		"plain":       {"strike,maturity,iv\n90,0.2,0.25\n110,1,0.2\n", given},
		"spreadsheet": {"My quotes\n\nStrike Price;Days to expiry;Implied Vol (%)\n90;73;25,0\n110;365;20,0\n", given},
		"bare days":   {"K,T,vol\n90,73,25%\n110,365,20%\n", given},
		"tenors":      {"moneyness,tenor,iv\n90%,73d,25\n110%,1Y,20\n", rates},
		"grid":        {"strike,73D,12M\n90,25,\n110,,20\n", given},
		"dates":       {"strike,expiry,iv\n90,16 Mar 2023,0.25\n110,2 Jan 2024,0.2\n", dated},
		"own terms":   {"date,exdate,strike,impl_volatility,spot,rate,dividend\n20230102,20230316,90,0.25,100,5,0.01\n20230102,20240102,110,0.2,100,5,0.01\n", surface.Source{}},
		"forwards":    {"strike,years,iv,forward\n90,0.2,0.25,100.8032086\n110,1,0.2,104.0810774\n", surface.Source{}},
		"prices":      {"type,strike,days,price\nPut,90,73,0.854506\nC,110,365,5.602487\n", given},
		"in money":    {"cp,strike,days,last,bid,ask\ncall,90,73,1,11.550221,11.550221\nput,110,365,1,11.232740,11.232740\n", given},
		"both sides":  {"strike,days,call,put\n90,73,11.550221,0.854506\n110,365,5.602487,\n", given},
		"volume":      {"type,strike,days,bid,ask,vol\nP,90,73,0.754506,0.954506,14\nC,110,365,5.602487,5.602487,30\n", given},
		// From here on, the option in the money has a price that is far off.
		"twins":       {"type,strike,days,mid\nC,90,73,13\nP,90,73,0.854506\nC,110,365,5.602487\nP,110,365,13\n", given},
		"prefixed":    {"DTE,Call Bid,Call Ask,Strike,P_BID,P_ASK\n73,12,14,90,0.854506,0.854506\n365,5.602487,5.602487,110,12,14\n", given},
		"mirrored":    {"Exp Date,Bid,Ask,Vol,Strike,Bid,Ask,Vol\n2023-03-16,12,14,5,90,0.854506,0.854506,7\n2024-01-02,5.602487,5.602487,9,110,12,14,8\n", dated},
		"mirrored iv": {"days,IV,Strike,IV\n73,40%,90,25%\n365,20%,110,40%\n", given},
		"contracts":   {"contractSymbol,strike,impliedVolatility\nX230316C00090000,90,0.4\nX230316P00090000,90,0.25\nX240102C00110000,110,0.2\n", dated},
	} {
		quotes, warnings, err := read(t, c.text, c.source)
		if err != nil || warnings != "" || len(quotes) != 2 {
			t.Errorf("%s: %v %s %v", name, quotes, warnings, err)
			continue
		}
		a, b := quotes[0], quotes[1]
		near.All(t, name, []float64{a.Years, a.K, a.Implied, b.Years, b.K, b.Implied},
			[]float64{0.2, math.Log(0.9) - 0.008, 0.25, 1, math.Log(1.1) - 0.04, 0.2}, 1e-6)
	}
}

func TestUnusableRowsAreCounted(t *testing.T) {
	quotes, warnings, err := read(t, "type,strike,days,price\ncall,100,30,2\ncall,80,30,19\n,100,30,2\nput,100,0,2\nput,95,30,\n", surface.Source{Spot: 100})
	if err != nil || len(quotes) != 1 || !strings.Contains(warnings, "4 of the 5 quotes: the first, at line 3, has a price that no volatility gives") {
		t.Errorf("%v, %q, %v", quotes, warnings, err)
	}
}

func TestWhatATableLeavesOpenIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"strike,days,iv\n90,30,0.2\n":                                                    "--spot",
		"spot,days,iv\n90,30,0.2\n":                                                      "the strike",
		"strike,spot,iv\n90,100,0.2\n":                                                   "the maturity",
		"strike,spot,days\n90,100,30\n":                                                  "iv, price",
		"moneyness,days,price\n0.9,30,11\n":                                              "prices need",
		"strike,spot,expiry,iv\n90,100,2024-01-19,0.2\n":                                 "--date",
		"strike,spot,maturity,iv\n90,100,3,0.2\n90,100,24,0.2\n":                         "years, months or days",
		"strike,spot,days,price\n90,100,30,0.5\n110,100,30,10.4\n":                       "cannot all be calls",
		"strike,spot,days,iv\n90,100,-3,0.2\n":                                           "has expired",
		"date,strike,spot,days,iv\n2024-01-02,90,100,30,0.2\n2024-01-03,90,100,29,0.2\n": "line 3 was quoted on another day",
		"date,strike,spot,expiry,iv\n01/02/2024,90,100,03/04/2024,0.2\n":                 "data.date_order",
		"strike,spot,days,iv\n" + strings.Repeat("90,100,30,0.2\n", surface.MaxQuotes+1): "limit",
	} {
		if _, _, err := read(t, text, surface.Source{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: %v", text, err)
		}
	}
}
