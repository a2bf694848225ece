package load_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/market/load"
)

func FuzzText(f *testing.F) {
	property.Seed(f,
		"date,ticker,headline|2024-03-04,A,Profits rise again|2024-03-04 17:00+01:00,,\"Rates, at last, fall\"",
		"date,symbol,e0,e1|2024-03-04,A,0.5,1|2024-03-05,B,-1,2", "time,embedding|2024-03-04,\"[0.5, 1]\"|2024-03-05,\"[1, 2]\"",
		"published;eps;margin|04/03/2024;1,5;2%|13/03/2024;;3%")
	save := property.File(f, "news.csv")
	f.Fuzz(func(t *testing.T, text string) {
		path := save(t, text)
		if d, err := load.Texts(t.Context(), path, "", load.Defaults()); err == nil && len(d.Rows) > len(text) {
			t.Errorf("%d items in %d bytes", len(d.Rows), len(text))
		}
		if d, err := load.Vectors(t.Context(), path, "", load.Defaults()); err == nil &&
			slices.ContainsFunc(d.Rows, func(r load.Dispatch) bool { return len(r.Vector) != len(d.Rows[0].Vector) }) {
			t.Error("the vectors differ in length")
		}
		if timed, err := load.Timed(t.Context(), path, load.Defaults()); err == nil &&
			slices.ContainsFunc(timed.Columns, func(c load.Column) bool { return len(c.Values) != len(timed.Times) }) {
			t.Error("the columns differ in length")
		}
	})
}

func FuzzPositions(f *testing.F) {
	property.Seed(f, "time,symbol,weight|2024-03-04,A,0.5|2024-03-05,b,-1", "date;A;B|04/03/2024;50%;|05/03/2024;0;1,5",
		"date,ticker,score|2024-03-04 16:00,A,3|2024-03-09,A,", "date,symbol,position|2024-03-04,A,long|2024-03-05,A,flat")
	bars, err := load.Read(f.Context(), "bars", strings.NewReader("date,symbol,close\n2024-03-04,A,5\n2024-03-05,A,6\n2024-03-06,A,5\n2024-03-05,B,7\n2024-03-06,B,8\n"))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		weights, _, err := load.Weights(t.Context(), "weights", strings.NewReader(text), bars.Frame)
		if err == nil && (len(weights) != bars.Frame.Cells() || slices.ContainsFunc(weights, func(w float64) bool { return math.IsInf(w, 0) })) {
			t.Errorf("weights = %v", weights)
		}
		if scores, _, err := load.Scores(t.Context(), "scores", strings.NewReader(text), bars.Frame); err == nil && len(scores) != bars.Frame.Cells() {
			t.Errorf("scores = %v", scores)
		}
	})
}
