package prepare_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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

func TestBadTextIsRefused(t *testing.T) {
	for want, files := range map[string]prepare.TextFiles{
		"a column named date":   {Text: lines(t, "headline,source", "Up we go,Wire")},
		"data.text_column":      {Text: lines(t, "date,score", "2024-01-08,1")},
		`did you mean "title"`:  {Text: lines(t, "date,title", "2024-01-08,Up"), TextColumn: "titel"},
		`its nearest is "AA"`:   {Text: lines(t, "date,symbol,title", "2024-01-08,AA,Up")},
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
