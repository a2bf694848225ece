package cli_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/assay/assay/internal/cli"
	"github.com/assay/assay/market/check"
)

// The price halves on 10 January, on ordinary volume.
const splitBars = `Date,Open,High,Low,Close,Volume,next_close
2024-01-04,100,103,99,102,1000,104
2024-01-05,102,105,101,104,1100,103
2024-01-08,103,105,102,103,900,102
2024-01-09,104,104,101,102,1000,52
2024-01-10,51,53,50,52,2000,53
2024-01-12,52,54,51,53,2100,54
`

// inDataFolder runs a command line in a folder that holds X.csv and VIX.csv.
func inDataFolder(t *testing.T, line string) (status int, stdout, stderr string) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("ASSAY_HOME", t.TempDir())
	for name, text := range map[string]string{"X.csv": splitBars, "VIX.csv": "DATE,CLOSE\n2024-01-04,14\n2024-01-05,15\n2024-01-12,16\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out, errs strings.Builder
	status = cli.Main(t.Context(), strings.Fields(line), &out, &errs)
	return status, out.String(), errs.String()
}

func TestInspectListsASuspectedSplitAndCarriesOn(t *testing.T) {
	status, out, _ := inDataFolder(t, "inspect X.csv --set data.join=VIX.csv")
	out = strings.Join(strings.Fields(out), " ")
	for _, want := range []string{"6 daily bars", "weekdays; 252 bars a year", "next_close own", "CLOSE vix_close", `"X 2024-01-10 2:1"`, "Named like the future"} {
		if status != 0 || !strings.Contains(out, want) {
			t.Errorf("status %d, and no %q in %s", status, want, out)
		}
	}
}

func TestInspectAsJSON(t *testing.T) {
	_, out, _ := inDataFolder(t, "inspect X.csv --json")
	var got check.Inspection
	if err := json.Unmarshal([]byte(out), &got); err != nil || strings.Contains(out, "null") {
		t.Fatalf("%v in %s", err, out)
	}
	if got.Bars != 6 || got.BarsPerYear != 252 || len(got.Suspects) != 1 || len(got.Findings) != 1 || got.Files[0].Columns[4].Role != "close" {
		t.Errorf("got %+v", got)
	}
}
