package load_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market/load"
)

func TestOrderAndTimes(t *testing.T) {
	run(t, []trial{
		{name: "newest first", text: "Date,Close| 2024-01-05,13| 2024-01-04,12| 2024-01-03,11| 2024-01-02,10",
			want: "X 01-02 10| X 01-03 11| X 01-04 12| X 01-05 13"},
		{name: "repeated bar", text: "Date,Close,Volume| 2024-03-04,5,1| 2024-03-05,5,1| 2024-03-06,5,2| 2024-03-06,5,3",
			want: "X 03-04 5 1| X 03-05 5 1| X 03-06 5 3", says: "the later row is kept: 2024-03-06"},
		{name: "mixed time units", text: "time,close| 1735603200000,1| 1735689600000000,1.1", want: "X 12-31 1| X 2025-01-01 1.1"},
		{name: "local midnight", text: "Date,Close| 2024-04-08 00:00+02:00,5| 2024-04-09 00:00+02:00,6", want: "X 04-08 5| X 04-09 6"},
		{name: "local midnight alone", text: "Date,Close| 2024-04-08 00:00+02:00,5", want: "X 04-08 5"},
		{name: "local midnight in UTC", text: "Date,Close| 2024-04-04T22:00Z,5| 2024-04-07T22:00Z,6", want: "X 04-05 5| X 04-08 6"},
		{name: "closing times in UTC", text: "Date,Close| 2024-04-05T20:00Z,5| 2024-04-08T20:00Z,6", want: "X 04-05 5| X 04-08 6"},
		{name: "UTC days in New York", text: "Date,Close| 2024-04-02 20:00-04:00,5| 2024-04-03 20:00-04:00,6", want: "X 04-03 5| X 04-04 6"},
		{name: "clocks go back", text: "Date,Close| 2024-11-03 01:30-04:00,5| 2024-11-03 01:00-05:00,6",
			want: "X 11-03T05:30:00Z 5| X 11-03T06:00:00Z 6"},
		{name: "date and clock apart", text: "<DATE>,<TIME>,<CLOSE>| 20240304,40000,5| 20240304,40500,6",
			want: "X 03-04T04:00:00 5| X 03-04T04:05:00 6"},
		{name: "Unix time gives the zone", text: "Date,Unix,Close| 2024-03-04 04:30,1709544600,5| 2024-03-04 04:31,1709544660,6",
			want: "X 03-04T09:30:00Z 5| X 03-04T09:31:00Z 6"},
		{name: "but not the bar's end", text: "Date,close_time,Close| 2024-03-04 09:00,1709546400,5| 2024-03-04 10:00,1709550000,6",
			want: "X 03-04T09:00:00 5| X 03-04T10:00:00 6"},
		{name: "day first by the column", text: "Date,Close| 03/04/2024,5| 15/04/2024,6", want: "X 04-03 5| X 04-15 6"},
		{name: "day or month first", text: "Date,Close| 03/04/2024,5| 03/05/2024,6", says: `set data.date_order to one of "dmy", "mdy"`},
		{name: "month first as told", text: "Date,Close| 03/04/2024,5| 03/05/2024,6", settings: load.Settings{DateOrder: "mdy"}, want: "X 03-04 5| X 03-05 6"},
		{name: "a bad first date", text: "Date,Close| 2024-02-30,5| 2024-03-01,6| 2024-03-04,6", says: `line 2: "2024-02-30" in column Date is not a date`},
		{name: "a total", text: "Date,Close| 2024-03-04,5| 2024-03-05,6| Total,11", want: "X 03-04 5| X 03-05 6", says: "without a time were skipped: line 4"},
		{name: "no time", text: "Open,Close| 5,6| 6,7", says: "data.columns.time"},
		{name: "from and to", text: "Date,Close| 2024-03-04 09:00,5| 2024-03-05 09:00,6| 2024-03-05 23:00,7| 2024-03-06 00:00,8",
			settings: load.Settings{From: "2024-03-05", To: "2024-03-05"}, want: "X 03-05T09:00:00 6| X 03-05T23:00:00 7"},
		{name: "nothing in range", text: "Date,Close| 2024-03-04,5", settings: load.Settings{From: "2025"}, says: "data.from"},
	})
}

func TestColumns(t *testing.T) {
	const bar = "X 03-04 5 7 4 6 100"
	var unknown, reversed strings.Builder
	for i := range 28 {
		open, closing := 100+i%3*2, 100+(i+1)%3*2
		fmt.Fprintf(&unknown, "| 2024-01-%02d,%d,%d,%d,%d", i+1, open, max(open, closing)+1, min(open, closing)-1, closing)
		fmt.Fprintf(&reversed, "2024-01-%02d,%d,%d,%d,%d| ", i+1, closing, max(open, closing)+1, min(open, closing)-1, open)
	}
	run(t, []trial{
		{name: "German", text: "Datum;Eröffnung;Hoch;Tief;Schlusskurs (EUR);Volumen| 2024-03-04;5,0;7;4;6;100", want: bar},
		{name: "Japanese", text: "日付,始値,高値,安値,終値,出来高| 2024/3/4,5,7,4,6,100", want: bar},
		{name: "Russian", text: "Дата,Цена,Откр.,Макс.,Мин.,Объём| 2024-03-04,6,5,7,4,100", want: bar},
		{name: "Spanish phrases", text: "Fecha,Precio de apertura,Precio máximo,Precio mínimo,Precio de cierre,Volumen| 2024-03-04,5,7,4,6,100", want: bar},
		{name: "French phrases", text: "Date,Cours d'ouverture,Cours le plus haut,Cours le plus bas,Cours de clôture,Volume| 2024-03-04,5,7,4,6,100", want: bar},
		{name: "Russian phrases", text: "Дата,Цена открытия,Максимальная цена,Минимальная цена,Цена закрытия,Объём| 2024-03-04,5,7,4,6,100", want: bar},
		{name: "Turkish phrases", text: "TARİH,AÇILIŞ FİYATI,EN YÜKSEK FİYAT,EN DÜŞÜK FİYAT,KAPANIŞ FİYATI,HACİM| 2024-03-04,5,7,4,6,100", want: bar},
		{name: "unknown phrases", text: "Date,Price at dawn,Price at peak,Price at trough,Price at dusk" + unknown.String(), says: "data.columns.close"},
		{name: "one side of the quote", text: "time,volume,mid_o,mid_h,mid_l,mid_c| 2024-03-04,100,5,7,4,6", want: bar},
		{name: "an adjusted range", text: "date,close,adjOpen,adjHigh,adjLow,adjClose,adjVolume| 2024-03-04,6.1,5,7,4,6,100", want: bar},
		{name: "a row for each part", text: "date,variable,value| 2024-03-04,open,5| 2024-03-04,close,6| 2024-03-05,open,5| 2024-03-05,close,6", says: "parts of a bar"},
		{name: "letters", text: "t,O,H,L,C,V| 2024-03-04,5,7,4,6,100", want: bar},
		{name: "no header", text: "2024-03-04,5,7,4,6,100", want: bar},
		{name: "by number", text: "2024-03-04,4,7,5,6,100", settings: columns("low", "2", "high", "3", "open", "4", "close", "5", "volume", "6"), want: bar},
		{name: "the symbol in each name", text: "Index,BRK.B.Open,BRK.B.Close,rsi| 2024-03-04,5,6,50", want: "BRK.B 03-04 5 6 50"},
		{name: "a row of tickers", text: "Price,Close,note| Ticker,ETH,x| Date,,| 45355,6,y", want: "ETH 03-04 6"},
		{name: "decoys", text: "Date,Prev Close,Last,Close,Volume MA,Change %| 2024-03-04,1,2,6,3,4%", want: "X 03-04 6 1 2 3 4"},
		{name: "one odd name", text: "Date,DCOILWTICO| 1/13/2024,25| 1/14/2024,.| 1/15/2024,26", want: "X 01-13 25| X 01-15 26", says: "without a close"},
		{name: "hollow columns", text: "Date,Open,Close,Volume| 2024-03-04,,6,-1| 2024-03-05,n/a,7,-1", want: "X 03-04 6| X 03-05 7"},
		{name: "another close", text: "Date,Close,Adj Close,vwap| 2024-03-04,6,3,5", settings: columns("close", "VWAP"), want: "X 03-04 5 6"},
		{name: "no close", text: "Date,Open,Volume| 2024-03-04,5,100", says: "no close column among Date, Open, Volume; name it with data.columns.close"},
		{name: "a mistyped name", text: "Date,Close| 2024-03-04,5", settings: columns("close", "Clos"), says: `did you mean "Close"`},
		{name: "bid and ask", text: "Date,Bid Close,Ask Close| 2024-03-04,5,6", says: "several closes (Bid, Ask)"},
		{name: "an unknown language", text: "Päev,Ava,Kõrgeim,Madalaim,Sulg" + unknown.String(), says: "data.columns.close"},
		{name: "no header, close first", text: reversed.String(), says: "do not run open, high, low, close"},
		{name: "an open not in UTF-8", text: "Datum;Er\xf6ffnung;Schluss| 2024-03-04;5;6", want: "X 03-04 6 5", says: "not in UTF-8"},
		{name: "not UTF-8", text: "Datum;Er\xf6ffnung;Hoch| 2024-03-04;5;6", says: "not in UTF-8"},
		{name: "a word in a price", text: "Date,Close| 2024-03-04,5| 2024-03-05,about 6| 2024-03-06,7", says: `line 3: "about 6" in column Close`},
		{name: "a word in an own column", text: "Date,Close,x| 2024-03-04,5,1| 2024-03-05,6,high", want: "X 03-04 5 1| X 03-05 6 NaN", says: `"high" on line 3`},
		{name: "point or thousands", text: "Date;Close| 2024-03-04;114.984", says: "data.decimal"},
	})
}

func TestPanels(t *testing.T) {
	const both = "A 03-04 5| A 03-05 6| B 03-05 8"
	run(t, []trial{
		{name: "long", text: "Date,Ticker,Close| 2024-03-05,B,8| 2024-03-05,A,6| 2024-03-04,A,5", want: both},
		{name: "wide", text: "Date,B,A| 2024-03-04,,5| 2024-03-05,8,6", want: both},
		{name: "two header rows", text: "Price,Close,Close| Ticker,A,B| Date,,| 2024-03-04,5,| 2024-03-05,6,8", want: both},
		{name: "symbols in the names", text: "Date,Close_A,Close_B| 2024-03-04,5,| 2024-03-05,6,8", want: both},
		{name: "merged cells", text: ",A,,B,| Date,Open,Close,Open,Close| 2024-03-04,1,2,3,4", want: "A 03-04 1 2| B 03-04 3 4"},
		{name: "tickers like parts of a bar", text: "Date,C,JPM,LOW,XOM| 2024-03-04,1,2,3,4", want: "C 03-04 1| JPM 03-04 2| LOW 03-04 3| XOM 03-04 4"},
		{name: "names that may not be symbols", text: "Date,Hind,Maht| 2024-03-04,1,2", want: "Hind 03-04 1| Maht 03-04 2", says: "data.columns.close"},
		{name: "an infinite close", text: "Date,A,B,C,D| 2024-03-04,2,inf,3,9| 2024-03-05,2,1,3,9", want: "A 03-04 2| A 03-05 2| B 03-05 1| C 03-04 3| C 03-05 3| D 03-04 9| D 03-05 9", says: "infinite"},
		{name: "codes", text: "Date,code,Close| 2024-03-04,000001,5", want: "000001 03-04 5"},
		{name: "an unknown name for the symbol", text: "Date,Firm,Close| 2024-03-04,A,5| 2024-03-04,B,8| 2024-03-05,A,6| 2024-03-05,B,8",
			want: "A 03-04 5| A 03-05 6| B 03-04 8| B 03-05 8"},
		{name: "a slip of case", text: "Date,Ticker,Close| 2024-03-01,a,5| 2024-03-04,A,5| 2024-03-05,A,6",
			want: "A 03-01 5| A 03-04 5| A 03-05 6", says: `"a" as "A"`},
		{name: "case that matters", text: "Date,Ticker,Close| 2024-03-04,TPC,5| 2024-03-04,TpC,6", want: "TPC 03-04 5| TpC 03-04 6"},
		{name: "a lost symbol column", text: "Date,Close| 2024-03-04,1| 2024-03-04,2| 2024-03-04,3| 2024-03-04,4", says: "data.columns.symbol"},
		{name: "a row without a symbol", text: "Date,Ticker,Close| 2024-03-04,A,5| 2024-03-05,,6", says: "line 3 has no symbol"},
		{name: "some symbols", text: "Date,B,A| 2024-03-04,8,5", settings: load.Settings{Symbols: []string{"b"}}, want: "B 03-04 8"},
		{name: "an absent symbol", text: "Date,Ticker,Close| 2024-03-04,META,5", settings: load.Settings{Symbols: []string{"MTA"}}, says: `did you mean "META"`},
	})
}

func TestImpossibleBars(t *testing.T) {
	const header = "Date,Open,High,Low,Close| 2024-03-04,5,7,4,6| 2024-03-05,"
	run(t, []trial{
		{name: "zero close", text: header + "5,7,4,0", want: "X 03-04 5 7 4 6", says: "were dropped: X 2024-03-05"},
		{name: "zero open", text: header + "0,7,4,6", want: "X 03-04 5 7 4 6| X 03-05 NaN 7 4 6", says: "where open is zero"},
		{name: "outside the range", text: header + "5,7,6,8", want: "X 03-04 5 7 4 6| X 03-05 5 8 5 8", says: "widened: X 2024-03-05"},
		{name: "by rounding", text: header + "5,7,4,7.0000000001", want: "X 03-04 5 7 4 6| X 03-05 5 7 4 7"},
		{name: "mixed up", text: "Date,High,Low,Close| 2024-03-04,4,7,6| 2024-03-05,4,7,6| 2024-03-06,4,7,6| 2024-03-07,4,7,6", says: "mixed up"},
		{name: "returns", text: "Date,Close| 2024-03-04,-0.01| 2024-03-05,0.02| 2024-03-06,-0.03", says: "look like returns"},
	})
}

func TestSeveralFiles(t *testing.T) {
	folder := save(t,
		"good/B.csv", "Date,Close,x| 2024-03-04,8,1", "good/README.txt", "Hello", "good/notes.md", "Hello",
		"good/in/A-1d-2024-02.csv", "Date,Open,Close| 2024-02-29,4,5", "good/in/A-1d-2024-03.csv", "Date,Open,Close| 2024-02-29,4,5.5| 2024-03-01,5,6",
		"clock/A.csv", "Date,Close| 2024-03-04,5", "clock/B.csv", "Date,Close| 2024-03-04 09:30,5| 2024-03-04 09:31,5",
		"same/1/data.csv", "Date,Close| 2024-03-04,5| 2024-03-05,5| 2024-03-06,5", "same/2/data.csv", "Date,Close| 2024-03-04,9| 2024-03-05,9| 2024-03-06,9")
	for _, c := range [][3]string{
		{"good", "A 02-29 4 5.5 NaN| A 03-01 5 6 NaN| B 03-04 NaN 8 1", "the later file's is kept: A 2024-02-29"},
		{"g*/*.csv", "B 03-04 8 1", ""},
		{"clock", "", "has times without a zone"},
		{"same", "", "name each file after its symbol"},
	} {
		data, err := load.Bars(t.Context(), load.Settings{Files: []string{filepath.Join(folder, c[0])}})
		check(t, data, err, c[1], c[2])
	}
	if _, err := load.Bars(t.Context(), load.Settings{Files: []string{filepath.Join(folder, "none*")}}); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

func TestBarSizesAreNotMixed(t *testing.T) {
	minutes, hours := "Date,Close", "Date,Close"
	for i := range 24 {
		minutes += fmt.Sprintf("| 2024-03-04 10:%02d,5", i)
		hours += fmt.Sprintf("| 2024-03-04 %02d:00,5", i)
	}
	data, err := load.Bars(t.Context(), load.Settings{Files: []string{save(t, "A.csv", minutes, "B.csv", hours)}})
	check(t, data, err, "", "B.csv has hourly ones")
}

func TestWrongSettingsNameTheirKey(t *testing.T) {
	for key, s := range map[string]load.Settings{
		"data.files": {}, "data.from": {From: "2025", To: "2024-12"}, "data.to": {To: "yesterday"}, "data.decimal": {Decimal: ";"},
		"data.date_order": {DateOrder: "us"}, "data.splits": {Splits: []string{"2024-03-04 0:1"}}, "data.columns": columns("shut", "x"),
	} {
		_, err := load.Bars(t.Context(), s)
		if mistake, ok := errors.AsType[*setting.Error](err); !ok || mistake.Key != key {
			t.Errorf("got %v; want a mistake in %s", err, key)
		}
	}
}

func TestNamesTheFuture(t *testing.T) {
	for _, name := range []string{"next_frame_price", "buy_or_sell", "NextClose", "Tomorrow", "fwd_ret_5", "future_return", "close_lead1", "Target", "label"} {
		if !load.NamesTheFuture(name) {
			t.Errorf("%s passes", name)
		}
	}
	for _, name := range []string{"close", "fifty_day_sma", "Forward P/E", "price_target", "days_to_next_earnings", "futures_volume", "lead", "nextera"} {
		if load.NamesTheFuture(name) {
			t.Errorf("%s is refused", name)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"Date,Ticker,Open,High,Low,Close,Adj Close,Volume| 2024-03-04,A,5,7,4,6,3,100| 2024-03-05,a,5,7,4,6,,100",
		"Price,Close,Close| Ticker,A,B| Date,,| 03/04/2024,5,| 13/04/2024,6,8", "20240304,930,5,7,4,6,100| 20240304,931,5,7,4,6,100",
		"t;A.Close;B.Close| 2024-03-04 22:00+01:00;1,5;2| 2024-03-05 22:00Z;3;1", "date,close,split,dividend| 1709544600,8,1,0| 1809544600,4,2:1,1",
	} {
		f.Add(lines(seed))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if data, err := load.Read(context.Background(), "X", strings.NewReader(text)); err == nil {
			if err := data.Frame.Validate(); err != nil {
				t.Error(err)
			}
			_, _, _ = load.Weights(context.Background(), "X", strings.NewReader(text), data.Frame)
		}
	})
}

func ExampleRead() {
	const export = `Datum;Schlusskurs;Volumen
14.03.2024;1.204,50;12.300
13.03.2024;1.198,00;9.850`
	data, err := load.Read(context.Background(), "ACME.csv", strings.NewReader(export))
	if err != nil {
		fmt.Println(err)
		return
	}
	f := data.Frame
	fmt.Println(f.Symbols, f.When(0), f.Column("close"), f.Column("volume"), data.Sources[0].Order)
	// Output: [ACME] 2024-03-13 [1198 1204.5] [9850 12300] newest first
}

func TestAFolderWarnsOnceOfEachFault(t *testing.T) {
	const repeated = "Date,Close| 2024-03-04,5| 2024-03-04,5"
	folder := save(t, "A.csv", repeated, "B.csv", repeated+"| 2024-03-04,5", "C.csv", repeated)
	data, err := load.Bars(t.Context(), load.Settings{Files: []string{folder}})
	check(t, data, err, "A 03-04 5| B 03-04 5| C 03-04 5", "A.csv: where a time is repeated, the later row is kept: 2024-03-04 (likewise in 2 more")
	if len(data.Warnings) != 1 {
		t.Errorf("the warnings are %q", data.Warnings)
	}
}

func TestPricesWithoutAHeader(t *testing.T) {
	for order, want := range map[string]string{"ohlcv": "ohlcv", "lhocv": "ohlcv", "ochlv": "ohlcv", "ohlcwv": "ohlcvw"} {
		var text, shown []string
		for i := range 28 {
			open, closing := 100+i%3*2, 100+(i+1)%3*2
			parts := map[rune]int{'o': open, 'h': 110, 'l': 90, 'c': closing, 'w': 95 + i%7, 'v': 1000 + i}
			row := func(order, separator string) (row string) {
				for _, part := range order {
					row += fmt.Sprint(separator, parts[part])
				}
				return row
			}
			text = append(text, fmt.Sprintf("2024-01-%02d%s", i+1, row(order, ",")))
			shown = append(shown, fmt.Sprintf("X 01-%02d%s", i+1, row(want, " ")))
		}
		run(t, []trial{{name: order, text: strings.Join(text, "| "), want: strings.Join(shown, "| ")}})
	}
}
