package cli_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/result"
)

const day = 24 * time.Hour

// writeRows writes r.csv, with a row for each word of values. A step of 0 means weekdays.
func writeRows(t *testing.T, header, start string, step time.Duration, values string) {
	t.Helper()
	at, err := time.Parse(time.DateTime, start)
	if err != nil {
		t.Fatal(err)
	}
	text := "time," + header + "\n"
	for row := range strings.FieldsSeq(values) {
		text += strings.TrimSuffix(at.Format(time.DateTime), " 00:00:00") + "," + row + "\n"
		for at = at.Add(step); step == 0; {
			if at = at.Add(day); at.Weekday()%6 != 0 {
				break
			}
		}
	}
	mustWrite(t, "r.csv", text)
}

const monday, friday = "2024-01-08 00:00:00", "2024-01-12 00:00:00"

func TestJudgeStatistics(t *testing.T) {
	fresh(t)
	const five = ".01 -.005 .002 .007 -.004"
	sharpe := func(s result.Strategy) result.Number { return s.Sharpe }
	drawdown := func(s result.Strategy) result.Number { return s.MaxDrawdown }
	total := func(s result.Strategy) result.Number { return s.TotalReturn }
	cagr := func(s result.Strategy) result.Number { return result.Number(math.Round(1e3*float64(s.CAGR)) / 1e3) }
	for _, c := range []struct {
		start  string
		step   time.Duration
		values string
		figure func(result.Strategy) result.Number
		want   float64
	}{
		{monday, 0, five, sharpe, 4.813773},
		{friday, day, five, sharpe, 5.793377},
		{"2024-01-08 01:00:00", time.Hour, five, sharpe, 28.381636},
		{"2024-01-08 09:30:00", 15 * time.Minute, five, sharpe, 24.545524},
		{monday, 0, "-.20 .05 -.10", drawdown, 0.244},
		{monday, 0, "-20% 5% -10%", drawdown, 0.244},
		{monday, 0, "-20 5 -10", drawdown, 0.244},
		{monday, 0, "40 44 33 42", drawdown, 0.25},
		{monday, 0, "1 1.1 0.825 1.05", drawdown, 0.25},
		{monday, 0, "100 50 0 0", total, -1},
		{monday, 0, ".01 .02 0", total, 0.0302},
		{"2021-01-01 00:00:00", 365 * day, "100 110 121", cagr, 0.1},
		{"2021-01-01 00:00:00", 730 * day, "100 121", cagr, 0.1},
		{"2021-01-01 00:00:00", 365 * day, ".15 -.12 .315217", cagr, 0.1},
		{monday, 0, ".03 -.01 .02 -.01 .01", func(s result.Strategy) result.Number { return s.Sortino }, 1.2649111 * math.Sqrt(252)},
		{monday, 0, ".02 -.01 .03 .01 -.02 .015 .005 .01", func(s result.Strategy) result.Number { return s.PSR }, 0.862228},
	} {
		writeRows(t, "a", c.start, c.step, c.values)
		if got := c.figure(resultOf(t, "judge r.csv").Strategies[0]); !(math.Abs(float64(got)-c.want) < 2e-6) {
			t.Errorf("%s from %s every %v: got %v, want %v", c.values, c.start, c.step, got, c.want)
		}
	}
}

// drawn returns 500 rows of random returns, each shown by format.
func drawn(format func(r, equity float64, row int) string) string {
	random, equity, text := rand.New(rand.NewPCG(1, 2)), 1.0, ""
	for row := range 500 {
		r := 0.01 * random.NormFloat64()
		if row == 0 {
			r = 0
		}
		equity *= 1 + r
		text += format(r, equity, row) + " "
	}
	return text
}

func TestJudgeTellsWhatTheNumbersAre(t *testing.T) {
	fresh(t)
	var want float64
	for name, format := range map[string]func(r, equity float64) float64{
		"fractions": func(r, _ float64) float64 { return r },
		"percent":   func(r, _ float64) float64 { return 100 * r },
		"from 1":    func(_, equity float64) float64 { return equity },
		"money":     func(_, equity float64) float64 { return 25_000 * equity },
		"pennies":   func(_, equity float64) float64 { return 0.003 * equity },
	} {
		writeRows(t, "a", monday, 0, drawn(func(r, equity float64, _ int) string { want = equity - 1; return fmt.Sprint(format(r, equity)) }))
		line := "judge r.csv"
		if name == "pennies" { // or a cash rate
			exits(t, 1, line)
			line += " --values equity"
		}
		if got := resultOf(t, line).Strategies[0].TotalReturn; !(math.Abs(float64(got)-want) < 1e-9) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	for want, format := range map[string]func(r, equity float64) any{
		"more than one way": func(r, _ float64) any { return 15 * r },
		"running total":     func(_, equity float64) any { return equity - 1 },
		"growth factors":    func(r, _ float64) any { return 1 + r },
		"in money":          func(r, _ float64) any { return 25_000 * r },
		"in one unit":       func(r, _ float64) any { return fmt.Sprint(r, ",", 100*r) },
	} {
		values := drawn(func(r, equity float64, _ int) string { return fmt.Sprint(format(r, equity)) })
		writeRows(t, map[bool]string{true: "a,b", false: "a"}[strings.Contains(values, ",")], monday, 0, values)
		_, errs := exits(t, 1, "judge r.csv")
		mentions(t, errs, want, "--values")
	}
	exits(t, 0, "synth -o bars.csv")
	_, errs := exits(t, 1, "judge bars.csv")
	mentions(t, errs, "price bars")
	exits(t, 2, "judge r.csv --values money")
	exits(t, 2, "judge r.csv --trials -1")
}

func TestJudgeRaggedAndLongFiles(t *testing.T) {
	fresh(t)
	late := func(r float64, row int) string { return map[bool]string{true: fmt.Sprint(0.003 - r)}[row >= 200] }
	writeRows(t, "a,b", monday, 0, drawn(func(r, _ float64, row int) string { return fmt.Sprint(r, ",", late(r, row)) }))
	wide, many := resultOf(t, "judge r.csv --trials 1 --out out"), resultOf(t, "judge r.csv --trials 200")
	if wide.Strategies[0].Name != "b" || wide.Trials != 2 || many.Trials != 200 || !wide.PBO.Defined() || wide.Judgement != nil ||
		!(many.Strategies[0].DSR < wide.Strategies[0].DSR) {
		t.Errorf("got %+v, and with 200 trials %+v", wide, many)
	}
	mentions(t, mustRead(t, "out/returns.csv"), "time,b,a\n2024-01-08,,0\n")

	long, alone := "date,strategy,return\n", "date,b\n"
	for _, row := range strings.Fields(mustRead(t, "r.csv"))[1:] {
		cells := strings.Split(row, ",")
		if long += cells[0] + ",a," + cells[1] + "\n"; cells[2] != "" {
			long, alone = long+cells[0]+",b,"+cells[2]+"\n", alone+cells[0]+","+cells[2]+"\n"
		}
	}
	for name, text := range map[string]string{"long": long, "alone": alone} {
		mustWrite(t, "r.csv", text)
		if got, want := resultOf(t, "judge r.csv").Strategies[0], wide.Strategies[0]; got.Name != "b" || got.Sharpe != want.Sharpe || got.CAGR != want.CAGR {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
