package load_test

import (
	"fmt"
	"testing"

	"github.com/assay/assay/market/load"
)

func TestAdjusting(t *testing.T) {
	// A 4-for-1 split on the third day, with two more columns to fill in.
	days := func(header string, more ...string) string {
		text := "Date,Open,Close,Volume" + header
		for i, day := range []string{"200,200,100", "200,204,100", "51,51.5,400", "52,52,400"} {
			if text += fmt.Sprintf("| 2024-03-%02d,%s", 4+i, day); more != nil {
				text += "," + more[i]
			}
		}
		return text
	}
	const (
		adjusted = "X 03-04 50 50 400| X 03-05 50 51 400| X 03-06 51 51.5 400| X 03-07 52 52 400"
		asItIs   = "X 03-04 200 200 100| X 03-05 200 204 100| X 03-06 51 51.5 400| X 03-07 52 52 400"
	)
	run(t, []trial{
		{name: "only the close adjusted", text: "Date,Open,High,Low,Close,Adj Close| 2024-03-04,100,104,98,102,96.9", want: "X 03-04 95 98.8 93.1 96.9"},
		{name: "by an adjusted close", text: days(",Adj Close", "50", "51", "51.5", "52"), want: adjusted},
		{name: "with a hole in it", text: days(",Adj Close", "", "51", "51.5", "52"), want: adjusted, says: "nearest bar's adjustment was used: X 2024-03-04"},
		{name: "by a split column", text: days(",split_coefficient", "1", "1", "4.0", "1"), want: adjusted},
		{name: "written as a ratio", text: days(",Splits", "0", "", "4:1", "0.0"), want: adjusted},
		{name: "by a declaration", text: days(""), settings: load.Settings{Splits: []string{"2024-03-06 4:1"}}, want: adjusted},
		{name: "undeclared", text: days(""), says: `data.splits = ["X 2024-03-06 4:1"]`},
		{name: "one accepted", text: days(""), settings: load.Settings{Splits: []string{"x 2024-03-06 1:1"}}, want: asItIs},
		{name: "all accepted", text: days(""), settings: load.Settings{AcceptGaps: true}, want: asItIs},
		{name: "declared for a stranger", text: days(""), settings: load.Settings{Splits: []string{"Y 2024-03-06 4:1"}}, says: `no symbol "Y"`},
		{name: "outside the dates", text: days(""), settings: load.Settings{From: "2024-03-07"}, want: "X 03-07 52 52 400"},
		{name: "every suspect", text: "Date,Open,Close| 2024-03-04,80,80| 2024-03-05,41,40| 2024-03-06,400,390", says: `["X 2024-03-05 2:1", "X 2024-03-06 1:10"]`},
		{name: "closes only", text: "Date,Close| 2024-03-04,204| 2024-03-05,51.5", want: "X 03-04 204| X 03-05 51.5", says: "the size of a split"},
		{name: "a real crash", text: "Date,Open,Close,Volume| 2024-03-04,100,100,10| 2024-03-05,50,48.1,220", want: "X 03-04 100 100 10| X 03-05 50 48.1 220"},
		{name: "a fall during the day", text: "Date,Open,Close,Volume| 2024-03-04,100,100,10| 2024-03-05,99,50,10", want: "X 03-04 100 100 10| X 03-05 99 50 10"},
		{name: "a split already allowed for", text: "Date,Close,Stock Splits| 2024-03-04,51,0| 2024-03-05,51.5,4", want: "X 03-04 51| X 03-05 51.5"},
		{name: "a dividend", text: "Date,Close,Dividend| 2024-03-04,100,0| 2024-03-05,98,2", want: "X 03-04 98| X 03-05 98"},
		{name: "a dividend already allowed for", text: "Date,Close,Dividends| 2024-03-04,97.123456,0| 2024-03-05,98,2",
			want: "X 03-04 97.1235| X 03-05 98", says: "data.dividends"},
		{name: "as told", text: "Date,Close,Dividend| 2024-03-04,100,0| 2024-03-05,98,2", settings: load.Settings{Dividends: "included"}, want: "X 03-04 100| X 03-05 98"},
	})

	s := load.Settings{Files: []string{save(t, "X.csv", days(""))}}
	data, err := load.Survey(t.Context(), s)
	check(t, data, err, asItIs, "")
	if len(data.Suspects) != 1 || data.Suspects[0] != (load.Suspect{Symbol: "X", Date: "2024-03-06", Gap: 0.25, Ratio: "4:1"}) {
		t.Errorf("the suspects are %v", data.Suspects)
	}
	data, err = load.Raw(t.Context(), load.Settings{Files: []string{save(t, "X.csv", "Date,Open,Close,Adj Close| 2024-03-04,100,102,96.9")}})
	check(t, data, err, "X 03-04 100 102 96.9", "")
}
