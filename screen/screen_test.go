package screen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/screen"
)

var classic = screen.Settings{Threshold: 8, Criteria: []screen.Criterion{
	{When: "dividend > 0", Weight: 3}, {When: "esg > AA", Weight: 5}, {When: "sales_growth > 15%", Weight: 4},
}}

func only(when string) screen.Settings {
	return screen.Settings{Threshold: 1, Criteria: []screen.Criterion{{When: when, Weight: 1}}}
}

// run screens tables whose lines end in |.
func run(t *testing.T, s screen.Settings, tables ...string) (*screen.Result, error) {
	t.Helper()
	var source screen.Source
	for i, text := range tables {
		path := filepath.Join(t.TempDir(), fmt.Sprint(i, ".csv"))
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "|", "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		source.Files = append(source.Files, path)
	}
	return screen.Run(t.Context(), source, s)
}

func scores(r *screen.Result, err error) string {
	if err != nil {
		return err.Error()
	}
	var list []string
	for _, s := range r.Stocks {
		list = append(list, fmt.Sprint(s.Symbol, "=", s.Score))
	}
	return strings.Join(list, " ")
}

const header = "symbol,dividend,esg,sales_growth|"

func TestTablesAsPeopleTypeThemScoreAlike(t *testing.T) {
	for _, text := range []string{
		header + "P,yes,AAA,18%|Q,no,AA+,-7%|R,yes,AA,15%",
		header + "P,Y,aaa,0.18|Q,n,aa+,-0.07|R,y,aa,0.15|Average,,,0.087",
		header + "P,TRUE,AAA,18|Q,False,AA+,-7|R,true,AA,15",
		header + "P,1,AAA,18%|Q,0,AA+,-0.07|R,1,AA,0.15",
		header + "P,2.1%,AAA,18 %|Q,,AA+,n/a|R,0.4,NR,15",
		header + "P,yes,AAA,126%|Q,no,AA+,|R,$1.20,BBB−,#N/A",
		header + "P,0.021,AAA,1.26|Q,none,AA+,0.07|R,0.01,-,0.1",
		header + "P,2%,AAA,18%|Q,no,AA+,|R,1%,A,",
		"My stocks||Ticker;Dividend;ESG;Sales Growth (%)|P;yes;AAA;18,5|;;;|Q;no;AA+;0,7|R;yes;AA;15|Source: my broker;;;",
	} {
		if got := scores(run(t, classic, text)); got != "P=12 Q=5 R=3" {
			t.Errorf("%s gave %s", text, got)
		}
	}
}

func TestRowsWithoutNumbersAreKept(t *testing.T) {
	if got := scores(run(t, classic, header+"NA,yes,AAA,n/a|B,no,AAA,|007,no,A,20%|TRUE,,,")); got != "NA=8 B=5 007=4 TRUE=0" {
		t.Error(got)
	}
}

func TestALastRowMayLeaveOutItsBlanks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "typed.csv")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(header+"P,yes,AAA,18%|Q,no,A,1%|R,yes,AAA", "|", "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := scores(screen.Run(t.Context(), screen.Source{Files: []string{path}}, classic)); got != "P=12 Q=0 R=8" {
		t.Error(got)
	}
}

func TestCriteria(t *testing.T) {
	const text = "symbol,sector,esg,old,pays,P/E|X,Energy,AA-,A+,yes,10|Y,real  estate,BBB,BBB+,no,30|Z,,n/a,A,,"
	for when, want := range map[string]string{
		`sector == "energy"`: "X", `sector != Energy`: "Y", `"Real Estate" == sector`: "Y", `symbol == "z"`: "Z",
		`esg >= AA- && pays`: "X", `esg < "A"`: "Y", `esg > old`: "X", `!(esg > A)`: "Y",
		`!pays`: "Y", `pays == no`: "Y", `pays || !pays`: "XY", `pays != true`: "Y",
		`p_e < 20`: "X", `col("P/E") > 20`: "Y", `rank(p_e) > 50%`: "Y", `coalesce(pays, 1)`: "XZ",
	} {
		r, err := run(t, only(when), text)
		if err != nil {
			t.Fatal(when, err)
		}
		got := ""
		for _, s := range r.Stocks {
			if s.Buy {
				got += s.Symbol
			}
		}
		if got != want {
			t.Errorf("%s chose %q, want %q", when, got, want)
		}
	}
}

func TestWhatCannotBeReadIsRefusedWithItsCause(t *testing.T) {
	for _, c := range [][3]string{
		{"g > 15%", "symbol,g|A,18|B,0.5", `line 2: g is "18", which could be 18% or 1800%`},
		{"g > 15", "symbol,g|A,18%|B,7%", "write 15%"},
		{"g > 15%", "symbol,g|A,18%|B,7%|C,high", `line 4: g is "high"`},
		{"g > 15%", "symbol,g|A,high|B,7%|C,18%", `"A" has text`},
		{"g > 2%", "symbol,g|A,yes|B,no", "has no size"},
		{"g", "symbol,g|A,yes|B,no|C,maybe", `line 4: g is "maybe"`},
		{"g > AA", "symbol,g|A,AAA|B,A|C,AAB", `line 4: g is "AAB"`},
		{"g > AA", "symbol,g|A,17|B,22", "holds numbers"},
		{"g > AAAA", "symbol,g|A,AAA", "from AAA to D"},
		{"g > 3", "symbol,g|A,AAA", "holds letter ratings"},
		{`g > "x"`, "symbol,g|A,tech", "no order"},
		{"grwth > 1", "symbol,growth|A,1", `did you mean "growth"`},
		{"esh > AA", "symbol,esg|A,A", `did you mean "esg"`},
		{"g", "firm,g|A,1", "data.columns.symbol"},
		{"g", "symbol,g,h|A,1,1|,1,1", "line 3 has no symbol"},
		{"g", "symbol,g,label|A,1,perhaps", "write buy or no"},
		{"lag(g)", "symbol,g|A,1", "no function lag"},
	} {
		if _, err := run(t, only(c[0]), c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s on %s gave %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func TestAUnitIsNeverGuessedSilently(t *testing.T) {
	s := only("g > 15%")
	if r, err := run(t, s, "symbol,g|A,18|B,7"); err != nil || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "18 is 18%") {
		t.Errorf("got %+v, %v", r, err)
	}
	s.Percents = []string{"G"}
	if got := scores(run(t, s, "symbol,g|A,18|B,0.5")); got != "A=1 B=0" {
		t.Error(got)
	}
	s.Percents, s.Fractions = nil, []string{"g"}
	if got := scores(run(t, s, "symbol,g|A,18|B,0.5")); got != "A=1 B=1" {
		t.Error(got)
	}
}

func TestTablesAreJoinedBySymbol(t *testing.T) {
	const first = "symbol,dividend,sales_growth|BRK.B,no,20%|A,yes,20%"
	if got := scores(run(t, classic, first, "Ticker,ESG|C,AAA|brk-b,AAA")); got != "BRK.B=9 A=7 C=5" {
		t.Error(got)
	}
	for second, want := range map[string]string{"symbol,esg|A,A|A,B": "line 2 and line 3", "symbol,esg,dividend|A,A,no": "rename one"} {
		if got := scores(run(t, classic, first, second)); !strings.Contains(got, want) {
			t.Error(got)
		}
	}
}

func TestDecimalWeightsAddExactly(t *testing.T) {
	s := screen.Settings{Threshold: 0.8, Criteria: []screen.Criterion{{When: "g", Weight: 0.1}, {When: "g", Weight: 0.7}}}
	if r, err := run(t, s, "symbol,g|A,1"); err != nil || !r.Stocks[0].Buy {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestLabelsTrainTheWeights(t *testing.T) {
	for _, c := range []struct {
		rows, scores string
		outcome      screen.Outcome
		conflict     []string
	}{
		{"A,y,AAA,1%,buy|B,y,A,20%,not buy|C,n,AAA,20%,", "A=8 B=7 C=9", screen.Kept, nil},
		// One mistake, on A, takes 3 and 4 to 4 and 5.
		{"A,y,A,20%,1|B,n,AAA,1%,0|C,y,B,30%,", "A=9 B=5 C=9", screen.Trained, nil},
		{"A,y,A,20%,buy|B,n,AAA,1%,no|C,y,B,30%,no", "A=7 B=5 C=7", screen.Conflict, []string{"A", "C"}},
		{"A,n,A,1%,buy|B,y,AAA,1%,buy", "A=0 B=8", screen.Conflict, []string{"A"}},
		// Exclusive or: two weights of 8 or more cannot add up to less.
		{"A,y,A,1%,buy|X,n,A,20%,no|B,n,AAA,1%,buy|C,y,AAA,1%,no|D,n,A,1%,no", "A=3 X=4 B=5 C=8 D=0", screen.Conflict, []string{"A", "B", "C"}},
	} {
		r, err := run(t, classic, "symbol,dividend,esg,sales_growth,label|"+c.rows)
		if got := scores(r, err); got != c.scores {
			t.Errorf("%s gave %s", c.rows, got)
		} else if r.Training.Outcome != c.outcome || !slices.Equal(r.Training.Conflict, c.conflict) {
			t.Errorf("%s gave %+v", c.rows, r.Training)
		}
	}
}
