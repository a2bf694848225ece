package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/assay/assay/result"
)

// decoded runs a command with --json, and reads what it prints.
func decoded[T any](t *testing.T, status int, line string) (value T) {
	t.Helper()
	text, _ := exits(t, status, line+" --json")
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// writeBarsWithColumns writes m.csv with the previous close as prior, the next one as alpha, and a label.
func writeBarsWithColumns(t *testing.T) {
	t.Helper()
	text, _ := exits(t, 0, "synth --years 5")
	rows := strings.Fields(text)
	closeOf := func(row int) string { return strings.Split(rows[min(max(row, 1), len(rows)-1)], ",")[5] }
	text = rows[0] + ",prior,alpha,buy_or_sell\n"
	for row := 1; row < len(rows); row++ {
		text += rows[row] + "," + closeOf(row-1) + "," + closeOf(row+1) + ",1\n"
	}
	mustWrite(t, "m.csv", text)
}

func TestAColumnThatLeaksStopsAnyTrialThatReadsIt(t *testing.T) {
	fresh(t)
	writeBarsWithColumns(t)
	for _, command := range []string{"run", "holdout", "audit"} {
		for key, want := range map[string]string{
			"features.use=alpha/close":                    `"alpha" gives away the future`,
			"features.use=buy_or_sell":                    "buy_or_sell",
			`search.features.use=[["compact"],["alpha"]]`: "the next bar's return",
		} {
			_, errs := exits(t, 3, command+" m.csv --set model.kind=ridge --set "+key)
			mentions(t, errs, want)
		}
	}
	if r := resultOf(t, "run m.csv --set model.kind=ridge --set features.use=prior/close"); r.Runs != 1 || r.Data.LockedBars == 0 {
		t.Errorf("after the refusals, this is run %d with %d bars locked", r.Runs, r.Data.LockedBars)
	}
}

func TestAuditReportsAndRecordsNothing(t *testing.T) {
	fresh(t)
	writeBarsWithColumns(t)
	const line = "audit m.csv --set model.kind=ridge --set features.use=prior/close"
	a := decoded[result.Audit](t, 0, line)
	if c := a.Columns; !a.Passed || len(c) != 3 || !c[0].Used || c[0].Leaks || c[1].Used || !c[1].Leaks || !c[2].Leaks {
		t.Errorf("got %+v", a)
	}
	if a.Data.LockedBars == 0 || a.Data.To >= a.Data.LockedFrom {
		t.Errorf("it saw up to %s, with the lock from %q", a.Data.To, a.Data.LockedFrom)
	}
	out, _ := exits(t, 0, line)
	mentions(t, out, "NO LEAK FOUND", "Keep alpha, buy_or_sell out")
	if l := decoded[result.Ledger](t, 0, "trials"); len(l.Runs)+len(l.Locks) > 0 {
		t.Errorf("the ledger holds %+v", l)
	}
}
