package prepare_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/prepare"
)

// weekdays are the bars from 2 January to 12 July 2024, but for the holiday of 15 January.
func weekdays() *market.Frame {
	times := exchange("UTC", 194, 0, 1)[1:]
	return frame(market.Dates, slices.DeleteFunc(times, func(t market.Time) bool { return t == market.Date(2024, 1, 15) }))
}

func lines(t *testing.T, rows ...string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "news.csv")
	if err := os.WriteFile(path, []byte(strings.Join(rows, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

func items(f *market.Frame) (list []string) {
	for _, item := range f.Text {
		list = append(list, strings.Join(strings.Fields(fmt.Sprintln(f.Stamp.Format(item.Time), item.Symbol, item.Words, strings.Trim(fmt.Sprint(item.Vector), "[]"))), " "))
	}
	return list
}

func TestAnItemIsKnownFromTheFirstCloseAfterIt(t *testing.T) {
	const newYork = "16:00 America/New_York"
	daily, hourly := weekdays(), frame(market.Instants, exchange("America/New_York", 194, 570, 7))
	for _, c := range []struct {
		bars                  *market.Frame
		closesAt, stamp, want string
	}{
		{daily, "", "2024-01-09", "2024-01-10"},
		{daily, newYork, "2024-01-09", "2024-01-10"},
		{daily, newYork, "2024-01-09 00:00:00", "2024-01-10"},
		{daily, newYork, "2024-01-12", "2024-01-16"},
		{daily, newYork, "2024-01-13 10:00", "2024-01-16"},
		{daily, "", "2024-01-09 08:00", "2024-01-10"},
		{daily, "", "2024-01-09T21:00:00-05:00", "2024-01-11"},
		{daily, "16:00:00", "2024-01-09 15:59", "2024-01-09"},
		{daily, "16:00", "2024-01-09 16:00", "2024-01-10"},
		{daily, newYork, "2024-01-09T20:30:00Z", "2024-01-09"},
		{daily, newYork, "2024-07-09T20:30:00Z", "2024-07-10"}, // summer time
		{daily, newYork, "2024-01-10T05:30:00+09:00", "2024-01-09"},
		{daily, "15:00 Asia/Tokyo", "2024-01-09T02:00:00-05:00", "2024-01-10"},
		{daily, "24:00 UTC", "2024-01-09T23:59:00Z", "2024-01-09"},
		{daily, newYork, "2024-01-09T05:00:00Z", "2024-01-10"}, // midnight there
		{hourly, newYork, "2024-01-09T05:00:00Z", "2024-01-10T14:30:00Z"},
		{hourly, "", "2024-01-09", "2024-01-10T14:30:00Z"},
		{hourly, "", "2024-01-09T10:20:00-05:00", "2024-01-09T15:30:00Z"},
		{hourly, "", "2024-01-09T16:05:00-05:00", "2024-01-10T14:30:00Z"},
		{hourly, "", "2024-01-09 04:20", "2024-01-09T18:30:00Z"},
		{hourly, newYork, "2024-01-09 10:20", "2024-01-09T15:30:00Z"},
	} {
		files := prepare.TextFiles{Text: lines(t, "time,headline", c.stamp+",news"), ClosesAt: c.closesAt}
		if got := items(of(t, c.bars, prepare.Settings{TextFiles: files}).Frame); !slices.Equal(got, []string{c.want + " news"}) {
			t.Errorf("%s with a close at %q: %q, want %s", c.stamp, c.closesAt, got, c.want)
		}
	}
}

func TestAResampledBarHasTheTextOfItsPeriod(t *testing.T) {
	fromFile := of(t, weekdays(), prepare.Settings{Resample: "1w", TextFiles: prepare.TextFiles{Text: lines(t, "date,text", "2024-01-11,a", "2024-01-12,b")}})
	f := weekdays()
	f.Text = market.Text{{Time: market.Date(2024, 1, 12), Words: "a"}, {Time: market.Date(2024, 1, 16), Words: "b"}}
	for _, d := range []*prepare.Data{fromFile, of(t, f, prepare.Settings{Resample: "1w"})} {
		if got := items(d.Frame); !slices.Equal(got, []string{"2024-01-12 a", "2024-01-19 b"}) {
			t.Errorf("%q", got)
		}
	}
}

func TestDuplicatesKeepTheirFirstAppearance(t *testing.T) {
	rows := []string{
		"2023-12-01,A,Before the first bar - Wire",
		"2024-01-08,A,Maker recalls its phone - The Daily Post",
		"2024-01-08,a,maker recalls its PHONE! | gadgets.com",
		"2024-01-09,A,Maker recalls its phone",
		"2024-01-09,B,About another symbol - Wire",
		"2024-01-10,,Rates hold - and so do stocks",
		`2024-03-04,"B, $A",Maker recalls its phone - Wire`,
		"2025-01-01,A,After the last bar - Wire",
	}
	want := []string{"2024-01-09 A Maker recalls its phone", "2024-01-11 Rates hold - and so do stocks", "2024-03-05 A Maker recalls its phone"}
	for range 2 {
		d := of(t, weekdays(), prepare.Settings{TextFiles: prepare.TextFiles{Text: lines(t, append([]string{"date,ticker,title"}, rows...)...)}})
		if got := items(d.Frame); !slices.Equal(got, want) || !strings.Contains(d.Notes()[0], "the rows of B), duplicates removed: 2") {
			t.Errorf("%q; %s", got, d.Notes())
		}
		if got := items(d.Before(market.Date(2024, 1, 11))); !slices.Equal(got, want[:1]) {
			t.Errorf("a head of the bars has %q", got)
		}
		slices.Reverse(rows)
	}
}

func TestHalfAHeadlineIsNoPublisher(t *testing.T) {
	files := lines(t, "date,headline", "2024-01-04,One thing", "2024-01-05,Another thing", "2024-01-08,Wrap - Stocks Rise", "2024-01-09,Wrap - Stocks Fall")
	if got := items(of(t, weekdays(), prepare.Settings{TextFiles: prepare.TextFiles{Text: files}}).Frame); len(got) != 4 || got[3] != "2024-01-10 Wrap - Stocks Fall" {
		t.Errorf("%q", got)
	}
}

func TestVectorsAreReadAndNoOtherNumberIs(t *testing.T) {
	for _, rows := range [][]string{
		{"date,CP,emb_1,ret_1,ret_5,emb_0", "2024-01-08,4700,2,0.1,0.2,1", "2024-01-09,4800,2,0.3,0.4,1", "2024-01-09,4800,-4,0.3,0.4,3"},
		{"date,headline,embedding,Return", `2024-01-08,Up,"[1, 2]",0.1`, `2024-01-09,UP,"[1, 2.5]",0.1`, "2024-01-09,Down,[ 3. -4e0 ],0.2"},
	} {
		d := of(t, weekdays(), prepare.Settings{TextFiles: prepare.TextFiles{Vectors: lines(t, rows...)}})
		if got := items(d.Frame); !slices.Equal(got, []string{"2024-01-09 1 2", "2024-01-10 3 -4"}) || d.Frame.Column("CP") != nil {
			t.Errorf("%s gave %q", rows[0], got)
		}
		if !strings.Contains(strings.Join(d.Warnings, ""), "may have read the future") {
			t.Errorf("the warnings are %q", d.Warnings)
		}
	}
}

func TestTextThatEndsEarlyIsWarnedOf(t *testing.T) {
	d := of(t, weekdays(), prepare.Settings{TextFiles: prepare.TextFiles{Text: lines(t, "date,title", "2020-01-08,Up")}})
	if d.Frame.Text != nil || !strings.Contains(strings.Join(d.Warnings, ""), "nothing is new after 2020-01-09") {
		t.Errorf("%v, with the warnings %q", d.Frame.Text, d.Warnings)
	}
}

func TestTextIsStaleOnceItPausesForLongerThanItEverDid(t *testing.T) {
	for dates, stale := range map[string]bool{"06-26 06-27 06-28 07-01": true, "07-03 07-05 07-08": false, "01-20 04-20": false} {
		rows := []string{"date,title"}
		for date := range strings.FieldsSeq(dates) {
			rows = append(rows, "2024-"+date+",News of "+date)
		}
		d := of(t, weekdays(), prepare.Settings{TextFiles: prepare.TextFiles{Text: lines(t, rows...)}})
		if strings.Contains(strings.Join(d.Warnings, ""), "nothing is new") != stale {
			t.Errorf("%s gave the warnings %q", dates, d.Warnings)
		}
	}
}

func TestOneHourForAllItemsIsDoubted(t *testing.T) {
	hourly := frame(market.Instants, exchange("America/New_York", 194, 570, 7))
	for stamp, doubted := range map[string]bool{"08:00": true, "08:01": false} {
		rows := append([]string{"time,title"}, slices.Repeat([]string{"2024-07-12T" + stamp + ":00Z,News"}, 50)...)
		d := of(t, hourly, prepare.Settings{TextFiles: prepare.TextFiles{Text: lines(t, rows...)}})
		if strings.Contains(strings.Join(d.Warnings, ""), "the same hour") != doubted {
			t.Errorf("%s gave the warnings %q", stamp, d.Warnings)
		}
	}
}

func TestAFilingIsKnownWhenItWasFiled(t *testing.T) {
	for header, row := range map[string]string{
		"period_end,filing_date":                   "2024-03-31,2024-05-06",
		"date,filed":                               "2024-03-31,2024-05-06",
		"reportDate,filingDate,acceptanceDateTime": "2024-03-31,2024-05-06,2024-05-06 17:00",
		"published,scraped_date":                   "2024-05-06,2024-07-01",
		"id,date,published":                        "60000,2024-05-06,2024-05-01",
	} {
		files := prepare.TextFiles{Text: lines(t, header+",text", row+",news"), ClosesAt: "16:00"}
		if got := items(of(t, weekdays(), prepare.Settings{TextFiles: files}).Frame); !slices.Equal(got, []string{"2024-05-07 news"}) {
			t.Errorf("%s gave %q", header, got)
		}
	}
}

func TestListsAreReadFromEveryFormat(t *testing.T) {
	type row struct {
		Date      string    `parquet:"date"`
		Tickers   []string  `parquet:"tickers,list"`
		Embedding []float32 `parquet:"embedding,list"`
		Source    struct{ Name string }
	}
	stored := filepath.Join(t.TempDir(), "news.parquet")
	if err := parquet.WriteFile(stored, []row{
		{Date: "2024-01-08", Tickers: []string{"B", "A"}, Embedding: []float32{1, 2, 3, 4, 5, 0.1}},
		{Date: "2024-01-09", Tickers: []string{"B"}, Embedding: []float32{2, 2, 3, 4, 5, 6}},
		{Date: "2024-01-09", Tickers: []string{"A"}},
		{Date: "2024-01-10", Embedding: []float32{3, 2, 3, 4, 5, -6}},
	}); err != nil {
		t.Fatal(err)
	}
	for format, files := range map[string][]string{
		"Parquet": {stored},
		"JSON": lines(t, `{"date": "2024-01-08", "tickers": ["B", "A"], "embedding": [1, 2, 3, 4, 5, 0.1]}`,
			`{"date": "2024-01-09", "tickers": ["B"], "embedding": [2, 2, 3, 4, 5, 6]}`, `{"date": "2024-01-10", "tickers": [], "embedding": [3, 2, 3, 4, 5, -6]}`),
		"CSV": lines(t, "date,tickers,embedding", `2024-01-08,['B' 'A'],"[1.0000000e+00 2.0000000e+00 3.0000000e+00`, ` 4.0000000e+00 5.0000000e+00 1.0000000e-01]"`,
			`2024-01-10,[],"[3.0000000e+00 2.0000000e+00 3.0000000e+00`, ` 4.0000000e+00 5.0000000e+00 -6.0000000e+00]"`),
	} {
		got := items(of(t, weekdays(), prepare.Settings{TextFiles: prepare.TextFiles{Vectors: files}}).Frame)
		if !slices.Equal(got, []string{"2024-01-09 A 1 2 3 4 5 0.1", "2024-01-11 3 2 3 4 5 -6"}) {
			t.Errorf("%s gave %q", format, got)
		}
	}
}

func TestBadTextIsRefused(t *testing.T) {
	for want, files := range map[string]prepare.TextFiles{
		"a column named date":   {Text: lines(t, "headline,source", "Up we go,Wire")},
		"data.text_column":      {Text: lines(t, "date,score", "2024-01-08,1")},
		`did you mean "title"`:  {Text: lines(t, "date,title", "2024-01-08,Up"), TextColumn: "titel"},
		`its nearest is "AA"`:   {Text: lines(t, "date,symbol,title", "2024-01-08,AA,Up")},
		"is days later than":    {Text: lines(t, "date,available,title", "2024-01-08,2024-02-20,Up")},
		"the close needs one":   {Text: lines(t, "date,title", "2024-01-08T10:00:00Z,Up"), ClosesAt: "16:00"},
		"not a time and a zone": {ClosesAt: "16:00 Gotham"},
		"there are no vectors":  {Vectors: lines(t, "date,CP,Return", "2024-01-08,1,2")},
		"line 3 does not hold":  {Vectors: lines(t, "date,v0,v1", "2024-01-08,1,2", "2024-01-09,,2")},
		"one language model":    {Vectors: append(lines(t, "date,v0,v1", "2024-01-08,1,2"), lines(t, "date,v0,v1,v2", "2024-01-08,1,2,3")...)},
	} {
		if _, err := prepare.Of(t.Context(), weekdays(), prepare.Settings{TextFiles: files}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
