package cli_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// standIns generates every file that the manual's commands expect the reader to have, and returns their folder.
func standIns(t *testing.T) string {
	t.Helper()
	fresh(t)
	write := func(name, text string) {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		mustWrite(t, name, text)
	}
	synth := func(flags string) string {
		text, _ := exits(t, 0, "synth "+flags)
		return text
	}
	for seed, name := range []string{"META", "SPY", "EFA", "TLT", "VIX", "PRICES", "prices", "export", "prices/A", "prices/B"} {
		write(name+".csv", strings.ReplaceAll(synth(fmt.Sprint("--years 5 --seed ", seed)), "SYNTH", filepath.Base(name)))
	}
	write("SPY_5min.csv", synth("--interval 5m --bars 1000"))
	synth("--years 5 --text headlines.csv")
	write("headlines.csv", strings.ReplaceAll(mustRead(t, "headlines.csv"), "SYNTH", ""))
	panel, book := synth("--years 5 --symbols 10"), synth("--events 2000 --levels 1")
	write("panel.csv", panel)
	write("PANEL.csv", panel)
	write("days/monday.csv", book)
	write("AMZN_2012-06-21_34200000_57600000_orderbook_10.csv", derive(book, "", func(c []string) string {
		var bid, ask float64
		if _, err := fmt.Sscan(c[1]+" "+c[3], &bid, &ask); err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf("%.0f,%s,%.0f,%s", 1e4*ask, c[4], 1e4*bid, c[2])
	}))

	random := rand.New(rand.NewPCG(1, 2))
	noise := func(n int) (cells string) {
		for range n {
			cells += fmt.Sprintf(",%.4f", random.NormFloat64()/100)
		}
		return cells
	}
	meta := mustRead(t, "META.csv")
	write("returns.csv", derive(meta, "time,first,second", func(c []string) string { return c[0] + noise(2) }))
	write("vectors.csv", derive(meta, "time,emb_0,emb_1,emb_2,emb_3,emb_4", func(c []string) string { return c[0] + noise(5) }))
	write("features.csv", derive(meta, "time,x,move,next_close", func(c []string) string { return c[0] + noise(3) }))
	write("table.csv", derive(meta, "up,x,y", func([]string) string { return fmt.Sprint(random.IntN(2), noise(2)) }))
	for _, name := range []string{"early.csv", "late.csv"} {
		write(name, derive(meta, "x,y,move", func([]string) string { return noise(3)[1:] }))
	}
	write("positions.csv", derive(meta, "time,symbol,weight", func(c []string) string { return c[0] + "," + c[1] + noise(1) }))
	write("scores.csv", derive(panel, "time,symbol,score", func(c []string) string { return c[0] + "," + c[1] + noise(1) }))
	firstDay := strings.Join(strings.SplitAfter(panel, "\n")[:11], "")
	write("sectors.csv", derive(firstDay, "symbol,sector", func(c []string) string { return c[1] + ",Energy" }))
	write("members.csv", derive(firstDay, "symbol,from,to", func(c []string) string { return c[1] + "," + c[0] + "," }))

	write("stocks.csv", "symbol,dividend,esg,sales_growth\nACME,yes,AAA,18%\nBOLT,no,AA+,22%\n")
	write("financials.csv", "Symbol,Dividend Yield,Price/Earnings\nACME,0.03,15\nBOLT,0.01,30\n")
	write("esg.csv", "Symbol,totalEsg,highestControversy\nACME,15,1\nBOLT,30,4\n")
	for _, name := range []string{"examples/trend.py", "study/recipes/gru.toml"} {
		write(name, mustRead(t, filepath.Join(repository, name)))
	}
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// derive makes a table with a row for each row of another.
func derive(from, header string, row func(cells []string) string) string {
	lines := strings.Split(strings.TrimSpace(from), "\n")
	lines[0] = header
	for i := 1; i < len(lines); i++ {
		lines[i] = row(strings.Split(lines[i], ","))
	}
	return strings.TrimSpace(strings.Join(lines, "\n")) + "\n"
}
