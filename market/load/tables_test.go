package load_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

func frameOf(t *testing.T, text string) *market.Frame {
	t.Helper()
	data, err := load.Read(t.Context(), "A.csv", strings.NewReader(lines(text)))
	if err != nil {
		t.Fatal(err)
	}
	return data.Frame
}

func TestWeights(t *testing.T) {
	one := frameOf(t, "Date,Close| 2024-03-04,5| 2024-03-05,5")
	two := frameOf(t, "Date,A,B| 2024-03-04,5,| 2024-03-05,5,8")
	hourly := frameOf(t, "Date,Close| 2024-03-04T14:00Z,5| 2024-03-04T15:00Z,5")
	for _, c := range []struct {
		frame            *market.Frame
		text, want, says string
	}{
		{one, "time,weight| 2024-03-05,-1", "[NaN -1]", ""},
		{one, "2024-03-04,50%| 2024-03-04,50%", "[0.5 NaN]", ""},
		{one, "time,weight| 2024-03-04 16:00-05:00,1| 2024-03-05 16:00-05:00,", "[1 NaN]", "keep the position: line 3"},
		{two, "time,symbol,score,weight| 2024-03-05,B,9,0.25| 2024-03-04,a,NaN,1", "[1 NaN 0.25]", ""},
		{two, "Date,B,A| 2024-03-04,,1| 2024-03-05,0.25,", "[1 NaN 0.25]", ""},
		{hourly, "time,position| 2024-03-04 10:00-05:00,1", "[NaN 1]", ""},
		{hourly, "time,position| 2024-03-04 14:00,1", "[1 NaN]", "taken as UTC"},
		{two, "time,symbol,weight| 2024-03-04,B,1", "[]", "line 2: B has no bar at 2024-03-04"},
		{two, "time,symbol,weight| 2024-03-04,AA,1", "[]", `no symbol "AA"; did you mean "A"?`},
		{two, "Date,A,Z| 2024-03-04,1,1", "[]", `no symbol "Z"`},
		{two, "time,weight| 2024-03-04,1", "[]", "need a symbol column"},
		{one, "time,score| 2024-03-04,1", "[]", "no weight column"},
		{one, "time,weight| 2024-03-04,1| 2024-03-04,0", "[]", "line 2 and line 3 give different weights"},
		{one, "time,weight| 2024-03-04,1| 2024-03-05,NaN", "[]", `line 3: the weight "NaN" is not a finite number`},
		{one, "time,weight| 2024-03-04,-inf", "[]", "not a finite number"},
		{one, "time,weight| 2024-03-04,long", "[]", `text such as "long"`},
	} {
		weights, warnings, err := load.Weights(t.Context(), "w.csv", strings.NewReader(lines(c.text)), c.frame)
		said := strings.Join(warnings, "\n")
		if err != nil {
			said = err.Error()
		}
		if fmt.Sprint(weights) != c.want || !strings.Contains(said, c.says) || c.says == "" && said != "" {
			t.Errorf("%s gives %v, %q; want %s, %q", c.text, weights, said, c.want, c.says)
		}
	}
}

func TestTimed(t *testing.T) {
	for text, want := range map[string]string{
		",date,a,note,b| 0,2024-03-05,-1.5%,x,2| 1,2024-03-04,1%,y,":       "2024-03-04 [] [0 2] [{a [1 -1.5] true} {b [NaN 2] false}]",
		"date,ticker,eps| 2024-03-04,B,1| 2024-03-05,A,2| 2024-03-01,A,3":  "2024-03-01 [A B] [0 2 3] [{eps [3 2 1] false}]",
		"Factors| | ,Mkt-RF| 192607, 2.96| | Annual| ,Mkt-RF| 1927, 29.47": "1926-07-01 [] [0 1] [{Mkt-RF [2.96] false}]",
	} {
		got, err := load.Timed(t.Context(), filepath.Join(save(t, "t.csv", text), "t.csv"), load.Defaults())
		if err != nil {
			t.Fatal(err)
		}
		if shown := fmt.Sprint(got.Stamp.Format(got.Times[0]), " ", got.Symbols, got.Starts, got.Columns); shown != want {
			t.Errorf("got %s; want %s", shown, want)
		}
	}
}

func TestStandardBars(t *testing.T) {
	var out strings.Builder
	f := frameOf(t, "Date,Ticker,x,Close| 2024-03-05,=A,,0.00002853| 2024-03-04,B,1,8| 2024-03-05,B,2,8.1")
	want := lines("time,symbol,open,high,low,close,volume,x| 2024-03-04,B,,,,8,,1| 2024-03-05,'=A,,,,0.00002853,,| 2024-03-05,B,,,,8.1,,2")
	if err := load.WriteCSV(&out, f); err != nil || out.String() != want {
		t.Errorf("wrote %s, %v", out.String(), err)
	}
}

func TestWrittenBarsReadBackIdentically(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		stamp := rapid.SampledFrom([]market.Stamp{market.Dates, market.Instants, market.WallClock}).Draw(t, "stamp")
		step := market.Day
		if stamp != market.Dates {
			step = market.Time(rapid.SampledFrom([]time.Duration{time.Nanosecond, time.Minute, time.Hour}).Draw(t, "step"))
		}
		var series []market.Series
		for _, symbol := range []string{"-A", "007", "NA"}[:rapid.IntRange(1, 3).Draw(t, "symbols")] {
			s := market.Series{Symbol: symbol, Columns: []market.Column{{Name: "close"}, {Name: "volume"}, {Name: "a, \"b\""}}}
			size := rapid.Float64Range(1e-12, 1e12).Draw(t, "size")
			for bar := rapid.IntRange(0, 3).Draw(t, "first"); bar < 6; bar++ {
				s.Times = append(s.Times, market.Date(1969, 12, 30)+market.Time(bar)*step)
				own := rapid.OneOf(rapid.Float64Range(-1e300, 1e300), rapid.Just(1.125)).Draw(t, "own")
				for i, v := range []float64{size * rapid.Float64Range(1, 1.2).Draw(t, "close"), float64(bar), []float64{own, math.NaN()}[bar%2]} {
					s.Columns[i].Values = append(s.Columns[i].Values, v)
				}
			}
			series = append(series, s)
		}
		f, err := market.New(stamp, series...)
		if err != nil {
			t.Fatal(err)
		}
		for _, write := range []func(io.Writer, *market.Frame) error{load.WriteCSV, load.WriteParquet} {
			var out bytes.Buffer
			if err := write(&out, f); err != nil {
				t.Fatal(err)
			}
			back, err := load.Read(t.Context(), "bars", &out)
			if err != nil || len(back.Warnings) > 0 || back.Frame.Hash() != f.Hash() {
				t.Fatalf("got %+v, %v", back, err)
			}
		}
	})
}
