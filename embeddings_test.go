package assay_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/study"
)

func TestARunWritesItsEmbeddings(t *testing.T) {
	settings := synth.Defaults()
	settings.Years, settings.Symbols = 3, 3
	bars, _ := synth.Market(settings)
	s, o := study.Default(), assay.Options{Frame: bars, Home: t.TempDir(), Out: t.TempDir()}
	s.Model.SymbolEmbedding, s.Model.Seeds, s.Model.Epochs, s.Verdict.Surrogates = 2, 2, 2, new(0)
	if _, err := assay.Run(t.Context(), s, o); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(o.Out, "embeddings.csv"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	const header = "kind,name,neighbour_1,cosine_1,neighbour_2,cosine_2,neighbour_3,cosine_3,x1,x2,x3,x4"
	if err != nil || len(rows) != 4 || strings.Join(rows[0], ",") != header {
		t.Fatalf("%v in\n%s", err, text)
	}
	for _, row := range rows[1:] {
		// Each of three symbols has the other two for neighbours, and no third.
		named := []string{row[1], row[2], row[4]}
		if slices.Sort(named); !slices.Equal(named, bars.Symbols) || row[6] != "" || row[11] == "" {
			t.Errorf("a row is %q", row)
		}
	}
}
