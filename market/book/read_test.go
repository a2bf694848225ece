package book_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/internal/realdata"
	"github.com/assay/assay/market/book"
	"github.com/assay/assay/market/load"
)

const (
	snapshots = "X_2012-06-21_34200000_57600000_orderbook_2.csv"
	messages  = "X_2012-06-21_34200000_57600000_message_2.csv"
)

// write saves a file whose lines are parted by bars.
func write(t *testing.T, name, lines string) {
	t.Helper()
	text := []byte(strings.ReplaceAll(lines, "|", "\n") + "\n")
	if strings.HasSuffix(name, ".gz") {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		if _, err := w.Write(text); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		text = packed.Bytes()
	}
	if err := os.WriteFile(name, text, 0o600); err != nil {
		t.Fatal(err)
	}
}

func roomy(_, _ int) error { return nil }

func read(t *testing.T, levels int, files ...string) *book.Data {
	t.Helper()
	s := load.Settings{Files: files}
	d, err := book.Read(t.Context(), s, levels, roomy)
	if err != nil || !book.Is(s) {
		t.Fatalf("%v: taken for a book: %v; %v", files, book.Is(s), err)
	}
	return d
}

func equal(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("got %s, want %s", text, want)
	}
}

func TestEitherFileOfAPairGivesTheBook(t *testing.T) {
	ladder := strings.Join([]string{
		"101000,5,100000,7,9999999999,0,99000,3",
		"101000,5,-9999999999,0,9999999999,0,-9999999999,0", // no bid
		"101000,6,101000,2,102000,1,100000,7",               // locked
		"101000,6,100000,7,102000,1,-9999999999,0",
		"101000,6,100000,7,102000,1,99000,3", // halted
		"101000,6,100000,7,102000,1,99000,3", // quoting
		"101000,6,100500,1,102000,1,100000,7",
		"101000,6,100500,1,102000,1,100000,7", // resumed
		"102000,1,100500,1,103000,9,100000,7",
	}, "|")
	events := "34200.5,1,1,5,101000,-1|34201,3,2,7,100000,1|34202,1,3,2,101000,1|34203,3,3,2,101000,1|" +
		"34204,7,0,0,-1,-1|34300,7,0,0,0,-1|34301,1,4,1,100500,1|34400,7,0,0,1,-1|34401,4,1,6,101000,-1"
	for _, c := range []struct{ ladderHead, eventsHead, packing string }{
		{},
		{"AskPrice1,AskSize1,BidPrice1,BidSize1,AskPrice2,AskSize2,BidPrice2,BidSize2|", "Time,Type,OrderId,Size,Price,Direction|", ".gz"},
	} {
		t.Chdir(t.TempDir())
		write(t, snapshots, c.ladderHead+ladder)
		write(t, messages+c.packing, c.eventsHead+events)
		for _, files := range [][]string{{snapshots}, {messages + c.packing}, {messages + c.packing, snapshots}, {"."}} {
			d := read(t, 5, files...)
			equal(t, d.Bids, "[{[10 10 10.05] [7 7 1]} {[9.9 NaN 10] [3 0 7]}]")
			equal(t, d.Asks, "[{[10.1 10.1 10.2] [5 6 1]} {[NaN 10.2 10.3] [0 1 9]}]")
			equal(t, []any{d.Symbol, d.Breaks, d.When(2), d.Times[1] - d.Times[0]}, "[X [2] 2012-06-21 09:33:21 2500000000]")
			equal(t, d.Warnings, "[Rows left out in a halt: 4. Rows left out with an empty side: 1. Rows left out with a crossed or locked book: 1.]")
		}
		write(t, "padded.csv", strings.ReplaceAll(ladder, "|", ",|")+",")
		equal(t, read(t, 5, "padded.csv").Bids[1].Size, "[3 0 3 3 7 7 7]")
		equal(t, read(t, 1, snapshots).Notes[0], "The best 1 of its 2 levels are used (book.levels).")
	}
}

func TestADownloadIsReadZippedOrUnzipped(t *testing.T) {
	t.Chdir(t.TempDir())
	var packed bytes.Buffer
	archive, nextDay := zip.NewWriter(&packed), strings.NewReplacer("-21_", "-22_").Replace
	for _, member := range [][2]string{
		{"LOBSTER_SampleFiles_ReadMe.txt", "About these files"},
		{nextDay(messages), "34260,1,1,5,111000,-1"}, {nextDay(snapshots), "111000,5,110000,7"},
		{messages, "34200,1,1,5,101000,-1"}, {snapshots, "101000,5,100000,7"},
	} {
		write(t, member[0], member[1])
	}
	download := filepath.Join(t.TempDir(), "LOBSTER_SampleFile_X_2012-06-21_1.zip")
	if err := errors.Join(archive.AddFS(os.DirFS(".")), archive.Close(), os.WriteFile(download, packed.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{download, "."} {
		d := read(t, 5, path)
		equal(t, []any{d.Symbol, d.Bids[0].Price, d.When(1), d.Warnings}, "[X [10 11] 2012-06-22 09:31:00 []]")
	}
}

func TestSnapshotTablesAsPeopleSaveThem(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, text := range []string{
		"time,bid_price_1,bid_size_1,ask_price_1,ask_size_1,bid_price_2,bid_size_2,ask_price_2,ask_size_2|" +
			"2024-03-04 10:00:00,9.5,1,10,2,9,3,,|2024-03-04 10:00:01,9.5,4,10.5,5,9,3,11,6",
		"Export|Date;Time;Ask Price 1;Ask Price 2;Bid Price 1;Bid Price 2;Ask Size 1;Ask Size 2;Bid Size 1;Bid Size 2|" +
			"2024-03-04;10:00:01;10,5;11;9,5;9;5;6;4;3||2024-03-04;10:00:00;10;0;9,5;9;2;0;1;3", // newest first
		"exchange,symbol,timestamp,asks[0].price,asks[0].amount,bids[0].price,bids[0].amount,asks[1].price,asks[1].amount,bids[1].price,bids[1].amount|" +
			"x,A,1709546400000000,10,2,9.5,1,,,9,3|x,A,1709546401000000,10.5,5,9.5,4,11,6,9,3",
		"ts_recv,bid_px_00,ask_px_00,bid_sz_00,ask_sz_00,bid_ct_00,bid_px_01,ask_px_01,bid_sz_01,ask_sz_01|" +
			"2024-03-04T11:00:00+01:00,9.5,10,1,2,1,9,NaN,3,0|2024-03-04T11:00:01+01:00,9.5,10.5,4,5,1,9,11,3,6",
		"id,system_time,buy_volume,bid1,bid_size1,ask1,ask_size1,bid2,bid_size2,ask2,ask_size2|" + // newest first, with trades and a dummy
			"7,2024-03-04 10:00:01,8,9.5,4,10.5,5,9,3,11,6|3,2024-03-04 10:00:00,8,9.5,1,10,2,9,3,-999999.9999,0",
	} {
		write(t, "a.csv", text)
		d := read(t, 5, "a.csv")
		equal(t, []any{d.Bids, d.Asks, d.When(1)}, "[[{[9.5 9.5] [1 4]} {[9 9] [3 3]}] [{[10 10.5] [2 5]} {[NaN 11] [0 6]}] 2024-03-04 10:00:01]")
	}
}

const touch = "time,bid,bid_size,ask,ask_size|"

func TestDaysAndSymbols(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.csv", touch+"2024-03-06 10:00:00,5,1,6,1")
	write(t, "b.csv", touch+"2024-03-04 15:59:58,1,1,2,1|2024-03-04 15:59:59,2,1,3,1|2024-03-05 09:30:00,3,1,4,1")
	d := read(t, 5, "a.csv", "b.csv")
	equal(t, []any{d.Bids[0].Price, d.Breaks}, "[[1 2 3 5] [2 3]]")

	write(t, "dates.csv", touch+"2024-03-04,1,1,2,1|2024-03-04,2,1,3,1|2024-03-05,3,1,4,1")
	d = read(t, 5, "dates.csv")
	equal(t, []any{d.Times == nil, d.Breaks}, "[true [2]]")

	write(t, "c.csv", "symbol,bid,bid_size,ask,ask_size|A,1,1,2,1|B,7,1,8,1|A,2,1,3,1")
	d, err := book.Read(t.Context(), load.Settings{Files: []string{"c.csv"}, Symbols: []string{"a"}}, 1, roomy)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, []any{d.Bids[0].Price, d.When(1)}, "[[1 2] event 2]")
}

func TestFaultsAreNamed(t *testing.T) {
	const row, event = "101000,5,100000,7,102000,1,99000,3", "34200,1,1,5,101000,-1"
	for want, files := range map[string][]string{
		"one file is cut short":          {snapshots, row + "|" + row, messages, event},
		"is not beside it":               {messages, event},
		"messages have 6":                {snapshots, row, messages, "34200,1,1"},
		"its 5 columns are not":          {snapshots, "101000,5,100000,7,1"},
		"name one ask_size_1":            {"a.csv", "bid,ask,bid_size|1,2,3"},
		"the ask price of level 2":       {"a.csv", "bid,ask,bid_size,ask_size,bid_3|1,2,3,4,1"},
		"could both be the bid price":    {"a.csv", "bid,bid_price,ask,bid_size,ask_size|1,1,2,3,4"},
		`"oops" on line 4 is not`:        {"a.csv", touch + "1,1,1,2,1|2,1,1,2,1|3,oops,1,2,1"},
		"-4 on line 2 is out of range":   {"a.csv", touch + "1,1,-4,2,1"},
		"time runs backwards on line 4":  {"a.csv", touch + "1,1,1,2,1|3,1,1,2,1|2,1,1,2,1"},
		"line 3 has no time":             {"a.csv", touch + "1,1,1,2,1|,1,1,2,1"},
		"nor seconds since midnight":     {"a.csv", touch + "34200000000001,1,1,2,1|34200000000002,1,1,2,1"},
		"7z archive; unpack it":          {"a.csv", "7z\xbc\xaf\x27\x1c\x00\x04"},
		"are the sides swapped":          {"a.csv", touch + "1,2,1,1,1"},
		"level 2 has a better price":     {snapshots, "101000,5,100000,7,100500,1,99000,3"},
		"set data.symbols to one of A, ": {"a.csv", "symbol,bid,bid_size,ask,ask_size|A,1,1,2,1|B,7,1,8,1"},
		"need dates":                     {"a.csv", touch + "1,1,1,2,1", "b.csv", touch + "1,1,1,2,1"},
		"one symbol at a time":           {snapshots, row, "Y" + snapshots, row},
		"begins before": {
			"a.csv", touch + "2024-03-04 10:00,1,1,2,1|2024-03-04 10:02,1,1,2,1", "b.csv", touch + "2024-03-04 10:01,1,1,2,1",
		},
	} {
		t.Chdir(t.TempDir())
		for i := 0; i < len(files); i += 2 {
			write(t, files[i], files[i+1])
		}
		if _, err := book.Read(t.Context(), load.Settings{Files: []string{"."}}, 5, roomy); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBarsAreNoBook(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]bool{
		"date,close,bid,ask,bid_size,ask_size|2024-03-04,5,4,6,1,1": false,
		"date,bid,bid_size,ask|2024-03-04,4,1,6":                    true,
		"date,bid,ask|2024-03-04,4,6":                               false,
		"102,104,100,101|101,103,99,100":                            false,
		"1709546400000,5,6,4,5,100,1709546459999,7|":                false,
		"101000,5,100000,7|101000,6,100000,7":                       true,
	} {
		if write(t, "a.csv", text); book.Is(load.Settings{Files: []string{"a.csv"}}) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestRealBooks(t *testing.T) {
	amzn := read(t, 5, realdata.Path(t, "orderbook/AMZN_2012-06-21_34200000_57600000_message_1.csv.gz"))
	equal(t, []any{amzn.Len(), len(amzn.Bids), amzn.When(0), amzn.When(amzn.Len() - 1)}, "[57515 1 2012-06-21 09:30:00 2012-06-21 15:59:59]")
	msft := read(t, 50, realdata.Path(t, "orderbook/MSFT_2012-06-21_34200000_37800000_orderbook_50.csv.gz"))
	equal(t, []any{msft.Len(), len(msft.Bids), msft.Warnings}, "[1000 50 []]")
}
