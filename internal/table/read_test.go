package table

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/assay/assay/internal/property"
)

var testOptions = Options{
	Known: func(name string) bool {
		return slices.Contains([]string{"date", "open", "high", "close"}, strings.ToLower(name))
	},
	IsText: func(name string) bool { return name == "symbol" },
}

func read(text string, o Options) (*Table, error) {
	tables, err := Read(context.Background(), "test", strings.NewReader(text), o)
	if err != nil {
		return nil, err
	}
	return tables[0], nil
}

// show writes a table's columns as "name=value value; name=...".
func show(t *Table) string {
	var columns []string
	for _, c := range t.Columns {
		var cells []string
		for _, v := range c.Numbers {
			cells = append(cells, fmt.Sprint(v))
		}
		for _, v := range c.Times {
			cells = append(cells, strings.TrimSuffix(time.Unix(0, v).UTC().Format(time.DateTime), " 00:00:00"))
		}
		for _, code := range c.Codes {
			cells = append(cells, c.Words[code])
		}
		if c.Kind != Empty {
			columns = append(columns, c.Name+"="+strings.Join(cells, " "))
		}
	}
	return strings.Join(columns, "; ")
}

func expect(t *testing.T, name, text, want string) *Table {
	t.Helper()
	got, err := read(text, testOptions)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if show(got) != want {
		t.Errorf("%s:\n got %s\nwant %s", name, show(got), want)
	}
	return got
}

const (
	cleanCSV  = "date,open,close\n2024-03-13,1200.5,7\n2024-03-14,2.25,8\n"
	cleanShow = "date=2024-03-13 2024-03-14; open=1200.5 2.25; close=7 8"
)

func TestEverySpellingGivesTheSameTable(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanCSV)
	for name, text := range map[string]string{
		"clean":          cleanCSV,
		"byte mark":      "\ufeff" + cleanCSV,
		"UTF-16":         utf16,
		"Windows":        strings.ReplaceAll(cleanCSV, "\n", "\r\n"),
		"old Mac":        strings.ReplaceAll(cleanCSV, "\n", "\r"),
		"tabs":           strings.ReplaceAll(cleanCSV, ",", "\t"),
		"aligned":        strings.ReplaceAll(cleanCSV, ",", "    "),
		"spaced":         strings.ReplaceAll(cleanCSV, ",", " , "),
		"trailing":       strings.ReplaceAll(cleanCSV, "\n", ",\n") + ",,,\n \n",
		"German":         "sep=;\ndate;open;close\n13.03.2024;1.200,5;7\n14.03.2024;2,25;8",
		"quoted":         `"date", "open", "close"` + "\n" + `"Mar 13, 2024", "$1,200.50", "7"` + "\n" + `"Mar 14, 2024", "$2.25", "8"`,
		"title":          "Prices of 5\" disks, daily, in dollars, as \"saved\"\n\n" + cleanCSV + "\nCopyright 2024\n",
		"details":        "Exported,2024-03-15,\nRows,2,\n" + cleanCSV,
		"headings":       ",Prices,Prices\ndate,open,close\nday,USD,USD\n2024-03-13,1200.5,7\n2024-03-14,2.25,8\n",
		"index name":     "Price,open,close\nTicker,A,A\ndate,,\n2024-03-13,1200.5,7\n2024-03-14,2.25,8\n",
		"concatenated":   "Title\ndate,open,close\n2024-03-13,1200.5,7\nTitle\ndate,open,close\n2024-03-14,2.25,8\n",
		"Markdown":       "```\n| date | open | close |\n|---|---|---|\n| 2024-03-13 | 1200.5 | 7 |\n| 2024-03-14 | 2.25 | 8 |\n```\n",
		"JSON rows":      `[{"date":"2024-03-13","open":1200.5,"close":7},{"close":"8","open":2.25,"date":"2024-03-14"}]`,
		"JSON lines":     `{"date":"2024-03-13","open":1200.5,"close":7}` + "\n" + `{"date":"2024-03-14","open":2.25,"close":8}`,
		"JSON arrays":    `[["date","open","close"],["2024-03-13",1200.5,7],["2024-03-14",2.25,8]]`,
		"JSON wrapped":   `{"ok":true,"meta":{"n":2},"rows":[{"date":"2024-03-13","open":1200.5,"close":7},{"date":"2024-03-14","open":2.25,"close":8}]}`,
		"JSON columns":   `{"s":"ok","date":["2024-03-13","2024-03-14"],"open":[1200.5,2.25],"close":[7,8]}`,
		"JSON nested":    `{"chart":{"result":[{"date":["2024-03-13","2024-03-14"],"in":{"quote":[{"open":[1200.5,2.25],"close":[7,8]}]}}]}}`,
		"JSON with head": `{"columns":["date","open","close"],"data":[["2024-03-13",1200.5,7],["2024-03-14",2.25,8]]}`,
	} {
		if got := expect(t, name, text, cleanShow); len(got.Warnings) > 0 {
			t.Errorf("%s: %q", name, got.Warnings)
		}
	}
}

func TestShapes(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"no header", "Title\n2024-03-13,1,2\n2024-03-14,3,4\n", "=2024-03-13 2024-03-14; =1 3; =2 4"},
		{"numbers for names", "date,7203,6758\n2024-03-13,1,2\n2024-03-14,3,4\n", "date=2024-03-13 2024-03-14; 7203=1 3; 6758=2 4"},
		{"prose above", "One, two\nthree, and four, five\n\n,Mom\n20240313,  -0.06\n", "=2.0240313e+07; Mom=-0.06"},
		{"a lone semicolon", "date,symbol,close\n2024-03-13,;,1\n", "date=2024-03-13; symbol=;; close=1"},
		{"codes stay text", "symbol,close\n000001,2\nNA,3\n", "symbol=000001 NA; close=2 3"},
		{"unknown values", "close,x\n1,.\n2,#DIV/0!\n3,4\n", "close=1 2 3; x=NaN NaN 4"},
		{"all text", "name;note\nA;\"one\ntwo\"\nB;x, y\n", "name=A B; note=one\ntwo x, y"},
		{"rows by date", `{"Meta":{"a":"b"},"Series":{"2024-03-13":{"close":"7"},"2024-03-14":{"close":"8"}}}`, "=2024-03-13 2024-03-14; close=7 8"},
		{"columns by date", `{"open":{"2024-03-13":1,"2024-03-14":2},"close":{"2024-03-13":7,"2024-03-14":null}}`, "=2024-03-13 2024-03-14; open=1 2; close=7 NaN"},
		{"rows by symbol", `{"bars":{"A":[{"close":1.234}],"B":[{"close":2}]},"next":null}`, "symbol=A B; close=1.234 2"},
	} {
		expect(t, c.name, c.text, c.want)
	}
}

func TestWhatIsSkippedIsSaid(t *testing.T) {
	for text, want := range map[string]string{
		cleanCSV + "2024-03-15,3":                              "the last row, on line 4, is incomplete",
		cleanCSV + "\nAnnual\ndate,open,close\n2024-12-31,1,2": "another starts on line 5",
		strings.Replace(cleanCSV, "7\n", "7\nhalted\n", 1):     `line 3 ("halted")`,
	} {
		if got := expect(t, want, text, cleanShow); len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], want) {
			t.Errorf("warnings are %q; want %q", got.Warnings, want)
		}
	}
}

func TestAShortLastRowStaysIfItsLineEnds(t *testing.T) {
	expect(t, "short", "a,b\n1,2\n3,4\n5\n", "a=1 3 5; b=2 4 NaN")
}

func TestAnEndlessFirstRowIsNamed(t *testing.T) {
	for row, want := range map[string]string{
		strings.Repeat("0", 3*maxLine):                               "line 2 is longer",
		"2024-01-01,\"1\n" + strings.Repeat("2024-01-02,2\n", 1<<20): "line 2 opens a quote",
	} {
		_, err := Read(t.Context(), "x", strings.NewReader("date,close\n"+row), Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMarksAreDecidedByTheWholeColumn(t *testing.T) {
	for _, c := range []struct{ text, decimal, want string }{
		{"a;b\n1.234;1\n2.5;1", "", "1.234"},
		{"a;b\n1.234;1\n2.345,5;1", "", "1234"},
		{"a;b\n1,234;1\n12345;1", "", "1.234"},
		{"a;b\n114.984;1,96%", "", "114984"},
		{"a;b\n1,234;0.5", "", "1234"},
		{"a,b\n1.234,1", "", "1.234"},
		{"a;b\n1.234;1", "", "decimal"},
		{"a\tb\n1,234\t1", "", "decimal"},
		{"a;b\n1.234;1", ",", "1234"},
		{"a;b\n1,234;1", ",", "1.234"},
		{"a;b\n1.5;1\n2,5;1", "", "some numbers have a decimal point and some a decimal comma; write them all in one way"},
	} {
		got, err := read(c.text, Options{Decimal: c.decimal})
		if err != nil {
			t.Fatal(err)
		}
		if first := outcome(got.Columns[0], func(c *Column) string { return fmt.Sprint(c.Numbers[0]) }); first != c.want {
			t.Errorf("%q starts with %s; want %s", c.text, first, c.want)
		}
	}
}

// outcome describes a column, or names the option that it needs, or its fault.
func outcome(c *Column, describe func(*Column) string) string {
	if a, ok := errors.AsType[*Ambiguity](c.Doubt); ok {
		return a.Option
	} else if c.Doubt != nil {
		return c.Doubt.Error()
	}
	return describe(c)
}

func TestDateOrderIsDecidedByTheWholeColumn(t *testing.T) {
	months := ""
	for i := range 15 {
		months += fmt.Sprintf("%02d/01/%d ", (i+2)%12+1, 2023+(i+2)/12)
	}
	for _, c := range []struct{ dates, order, want string }{
		{"03/04/2024 15/04/2024", "", "2024-04-03"},
		{"03/04/2024 03/15/2024", "", "2024-03-04"},
		{months, "", "2023-03-01"},
		{"04/01/2024 05/01/2024 08/01/2024 09/01/2024", "", "2024-01-04"}, // over a weekend
		{"24-01-30 24-01-31 24-02-01 24-02-02", "", "2024-01-30"},
		{"30/01/24 31/01/24 01/02/24 02/02/24", "", "2024-01-30"},
		{"01/01/2023 01/01/2024", "", "2023-01-01"},
		{"03/04/2024", "", "date_order"},
		{"03/04/2024 03/05/2024 03/06/2024 03/07/2024", "", "date_order"},
		{"03/04/2024", "dmy", "2024-04-03"},
		{"03/15/2024", "dmy", "03/15/2024 is no date with the day first"},
		{"15/03/2024 03/16/2024", "", "03/16/2024 is no date with the day first, and 15/03/2024 is no date with the month first; write all dates in one way"},
	} {
		got, err := read("date\n"+strings.ReplaceAll(c.dates, " ", "\n"), Options{DateOrder: c.order})
		if err != nil {
			t.Fatal(err)
		}
		first := outcome(got.Columns[0], func(c *Column) string { return time.Unix(0, c.Times[0]).UTC().Format(time.DateOnly) })
		if first != c.want {
			t.Errorf("%s starts with %s; want %s", c.dates, first, c.want)
		}
	}
}

// What only the end of a long file reveals must reach its start, across blocks and cores.
func TestLongFile(t *testing.T) {
	const rows = 40_000
	var text strings.Builder
	text.WriteString("date;close;note;late\n")
	for i := range rows {
		fmt.Fprintf(&text, "01/02/2024 00:00:%02d;%d.%03d;\"a\n\"\"%d\"\"\";\n", i%60, 1+i/1000, i%1000, i%7)
	}
	text.WriteString("13/02/2024;2,5;b;oops\n14/02/2024;3;b;4\n")
	got, err := read(text.String(), testOptions)
	if err != nil || got.Rows != rows+2 {
		t.Fatal(got, err)
	}
	dates, closes, notes, late := got.Columns[0], got.Columns[1], got.Columns[2], got.Columns[3]
	for i := range rows {
		if dates.Times[i] != time.Date(2024, 2, 1, 0, 0, i%60, 0, time.UTC).UnixNano() || closes.Numbers[i] != float64(1000+i) ||
			notes.Words[notes.Codes[i]] != fmt.Sprintf("a\n\"%d\"", i%7) {
			t.Fatalf("row %d is %v, %v, %q", i, dates.Times[i], closes.Numbers[i], notes.Words[notes.Codes[i]])
		}
	}
	if late.Numbers[rows+1] != 4 || late.Unread != (Cells{1, rows, "oops"}) || got.Where(rows) != "line 80002" {
		t.Errorf("the late column has %+v on %s", late.Unread, got.Where(rows))
	}
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), len(p)/len(e))), nil
}

func TestRefusals(t *testing.T) {
	for want, text := range map[string]io.Reader{
		"the file is empty":                 strings.NewReader(""),
		"no rows of data":                   strings.NewReader("date,close\n"),
		"line 4 has 4 fields":               strings.NewReader(cleanCSV + "2024-03-15,1,200.5,7\n"),
		"line 2 opens a quote":              strings.NewReader("a,b\n1,\"x\n2,y\n3,z\n"),
		"a web page":                        strings.NewReader("<!DOCTYPE html><p>Too many requests"),
		"not a table in a known format":     strings.NewReader("\x89PNG\x00\x00"),
		"JSON is cut short":                 strings.NewReader(`[[1,2],[3,`),
		"JSON has no NaN":                   strings.NewReader(`[{"close":NaN}]`),
		"remove the comment or code fence":  strings.NewReader("```json\n[[1,2]]\n```"),
		`holds no table: {"error":"limit"}`: strings.NewReader(`{"error":"limit"}`),
		"archive is cut short":              bytes.NewReader(gzipped(cleanCSV)[:30]),
		"Parquet file is damaged":           strings.NewReader("PAR1 and so on"),
		"zip or xlsx file is damaged":       strings.NewReader("PK\x03\x04 and so on"),
		"line 4 is longer than the limit":   io.MultiReader(strings.NewReader(cleanCSV), endless("9")),
		"the limit is 50000":                strings.NewReader(strings.Repeat("1,", 1e6)),
		"more than 400 times its size":      bytes.NewReader(append(gzipped(cleanCSV), bytes.Repeat(gzipped(strings.Repeat(" ", 1<<20)+"\n"), 2000)...)),
	} {
		if _, err := Read(t.Context(), "name", text, testOptions); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "name: ") {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestCancellingStopsAnEndlessRead(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Read(ctx, "name", endless("1,2\n"), Options{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
}

func TestWriterKeepsTextFromRunning(t *testing.T) {
	var out strings.Builder
	w := NewWriter(&out, "symbol", "=x")
	w.Text("@SUM(A1)").Number(-1.5).End()
	w.Text("'-A,B").Number(math.NaN()).End()
	if err := w.Flush(); err != nil || out.String() != "symbol,'=x\n'@SUM(A1),-1.5\n\"''-A,B\",\n" {
		t.Errorf("wrote %q, %v", out.String(), err)
	}
	expect(t, "guarded", out.String(), "symbol=@SUM(A1) '-A,B; =x=-1.5 NaN")
}

func TestRowsAreWrittenInOrderAsEncodingCSVWould(t *testing.T) {
	const rows = 300_000
	words := []string{"a", "", " b", "c,d", `e"f`, "g\nh", "é"}
	var got, want strings.Builder
	w, plain := NewWriter(&got, "word", "row"), csv.NewWriter(&want)
	w.Rows(rows, func(w *Writer, row int) { w.Text(words[row%len(words)]).Number(float64(row)).End() })
	must(t, w.Flush(), plain.Write([]string{"word", "row"}))
	for row := range rows {
		_ = plain.Write([]string{words[row%len(words)], strconv.Itoa(row)})
	}
	if plain.Flush(); got.String() != want.String() {
		t.Errorf("wrote %.80q; want %.80q", got.String(), want.String())
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(rapid.Float64(), 1, 20).Draw(t, "numbers")
		words := rapid.SliceOfN(rapid.StringMatching(`[-=+@'"a,;]{1,4}`), len(numbers), len(numbers)).Draw(t, "words")
		var out strings.Builder
		w := NewWriter(&out, "date", "symbol", "close")
		for i, v := range numbers {
			w.Text("2024-03-13", words[i]).Number(v).End()
		}
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
		got, err := read(out.String(), testOptions)
		if err != nil || !slices.Equal(got.Columns[2].Numbers, numbers) {
			t.Fatal(out.String(), got, err)
		}
		for i, code := range got.Columns[1].Codes {
			if got.Columns[1].Words[code] != words[i] {
				t.Fatalf("%q came back as %q", words[i], got.Columns[1].Words[code])
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		cleanCSV, "a;b\n1.234;03/04/05\n\nx\na;b\n", "\"a\nb\"\t1\r2", `[[1,"2024-01-02"],{"a":[]}]`,
		`{"a":{"1":1},"b":{"1":2}}`, `{"columns":["a"],"index":[1],"data":[[1]]}`, `{"a":[1],"b":{"c":[2]}}`, `{"A":[{"a":1}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := read(text, testOptions)
		if err != nil {
			return
		}
		got.Where(got.Rows - 1)
		for _, c := range got.Columns {
			if cells := len(c.Numbers) + len(c.Times) + len(c.Codes); cells != got.Rows && c.Kind != Empty {
				t.Errorf("column %q has %d cells in %d rows", c.Name, cells, got.Rows)
			}
		}
	})
}
