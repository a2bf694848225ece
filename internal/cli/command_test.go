//go:build unix

package cli_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/result"
)

// awk returns a program that sees each bar's time, symbol and close as $1, $2 and $6.
func awk(body string) string {
	return `awk -F, -v OFS=, 'NR==1 {print "time,symbol,weight"; next} ` + body + `'`
}

var (
	follower = awk(`{print $1, $2, ($6 > last ? 1 : -1); last = $6}`)
	peeker   = awk(`time {print time, $2, ($6 > last ? 1 : -1)} {time = $1; last = $6}`)
)

const outside = "m.csv --trained-until never --set verdict.surrogates=19 --set trade.cost_bps=0 --command"

func resultOfProgram(t *testing.T, command, program string, more ...string) *result.Result {
	t.Helper()
	return resultOf(t, command+" "+strings.TrimSuffix(outside, " --command"), append([]string{"--command", program}, more...)...)
}

func TestAnHonestProgramIsJudged(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 8 --edge ar --sharpe 3 -o m.csv")
	r := resultOfProgram(t, "run", follower, "--out", "out")
	if r.Verdict != result.Edge || r.Strategies[0].Name != "program" || r.Program.Command != follower {
		t.Errorf("got %s for %+v: %s", r.Verdict, r.Program, r.Sentence)
	}
	mentions(t, mustRead(t, "out/study.toml"), "assay run --study study.toml --command 'awk", "--trained-until never")
	if again := resultOf(t, "run --study out/study.toml --trained-until never", "--command", follower); again.Statistic != r.Statistic || again.Runs != 1 {
		t.Errorf("repeating it gave %v as run %d, want %v", again.Statistic, again.Runs, r.Statistic)
	}
	exits(t, 0, "audit "+outside, follower)
	until := r.Windows[2].From
	if later := resultOfProgram(t, "run", follower, "--trained-until", until); later.Data.ScoredFrom <= until || later.Program.TrainedUntil != until {
		t.Errorf("trained until %s, it was scored from %s", later.Program.TrainedUntil, later.Data.ScoredFrom)
	}
	if opened := resultOfProgram(t, "holdout", follower); opened.Holdout == nil || opened.Program == nil {
		t.Errorf("the holdout gave %+v", opened)
	}
}

func TestAProgramThatPeeksIsRefusedAndSpendsNothing(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 5 -o m.csv")
	for _, command := range []string{"run ", "audit ", "holdout "} {
		_, errs := exits(t, 3, command+outside, peeker)
		mentions(t, errs, "the program looks ahead", "were removed")
	}
	out, _ := exits(t, 0, "trials")
	mentions(t, out, "No runs yet")
}

func TestAProgramThatReadsTheRealFileIsUntested(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 5 -o m.csv")
	if r := resultOfProgram(t, "run", peeker+" m.csv"); r.Verdict != result.Untested || !strings.Contains(r.Sentence, "ignores its input") {
		t.Errorf("got %s: %s", r.Verdict, r.Sentence)
	}
	exits(t, 3, "audit "+outside, peeker+" m.csv")
	exits(t, 3, "holdout "+outside, peeker+" m.csv")
}

func TestTooGoodToBeTrue(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 5 --edge ar --sharpe 8 -o m.csv")
	if r := resultOfProgram(t, "run", follower); r.Verdict != result.Unconfirmed || !strings.Contains(r.Sentence, "too good") {
		t.Errorf("got %s: %s", r.Verdict, r.Sentence)
	}
}

func TestAPositionIsHeldIntoTheTest(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 5 -o m.csv")
	r := resultOfProgram(t, "run", awk(`NR==2 {print $1, $2, 1}`))
	if held := r.Strategies[len(r.Strategies)-1]; r.Strategies[0].TotalReturn != held.TotalReturn {
		t.Errorf("buying once made %v, and buying and holding %v", r.Strategies[0].TotalReturn, held.TotalReturn)
	}
}

func TestAProgramSeesOnlyAuditedColumns(t *testing.T) {
	fresh(t)
	writeBarsWithColumns(t)
	for use, want := range map[string]string{"compact": "volume\n", `["compact","prior"]`: "volume,prior\n"} {
		_, errs := exits(t, 1, "run --set features.use="+use+" "+outside, "head -1 >&2; false")
		mentions(t, errs, "time,symbol,open,high,low,close,"+want)
	}
}

func TestMistakesWithAProgram(t *testing.T) {
	fresh(t)
	exits(t, 0, "synth --years 5 -o m.csv")
	mustWrite(t, "s.toml", "command = 'touch ran'\n")
	for _, c := range []struct {
		status              int
		line, program, want string
	}{
		{2, "run m.csv --command", follower, "--trained-until"},
		{2, "run m.csv --trained-until 31/12/2020 --command", follower, "not a date"},
		{2, "run m.csv --trained-until", "never", "--command"},
		{2, "run m.csv --study", "s.toml", "command"},
		{1, "run m.csv --trained-until 2200-01-01 --command", follower, "only 0 bars follow"},
		{1, "run " + outside, "echo time,symbol,weight", "gave no weights"},
		{1, "run " + outside, "echo >>count; " + awk(`{print $1, $2, '$(($(wc -l <count)))'}`), "not deterministic"},
	} {
		_, errs := exits(t, c.status, c.line, c.program)
		mentions(t, errs, c.want)
	}
}

func TestTheExample(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	script, err := filepath.Abs("../../examples/trend.py")
	if err != nil {
		t.Fatal(err)
	}
	fresh(t)
	exits(t, 0, "synth --years 4 --symbols 2 -o m.csv")
	if r := resultOfProgram(t, "run", "python3 '"+script+"'", "--set", "verdict.surrogates=1"); r.Surrogates != 1 || r.Strategies[0].Trades == 0 {
		t.Errorf("got %d trades and %s", r.Strategies[0].Trades, r.Sentence)
	}
}
