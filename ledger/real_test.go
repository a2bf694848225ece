package ledger

import (
	"bytes"
	"encoding/csv"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/assay/assay/internal/realdata"
	"github.com/assay/assay/market"
)

// realSeries reads one column of a daily file, with no adjustment.
func realSeries(t *testing.T, name, column string) market.Series {
	rows := must(csv.NewReader(bytes.NewReader(must(os.ReadFile(realdata.Path(t, "daily/"+name+".csv"))))).ReadAll())
	at := slices.Index(rows[0], column)
	slices.SortFunc(rows[1:], slices.Compare)
	s := market.Series{Symbol: name, Columns: []market.Column{{Name: market.Close}}}
	for _, row := range rows[1:] {
		s.Times = append(s.Times, market.TimeOf(must(time.Parse(time.DateOnly, row[0]))))
		s.Columns[0].Values = append(s.Columns[0].Values, must(strconv.ParseFloat(row[at], 64)))
	}
	return s
}

func TestRealDownloads(t *testing.T) {
	f := fresh(t)
	meta, recent := realSeries(t, "META", "close"), realSeries(t, "META_recent", "Close")
	adjusted, raw := realSeries(t, "MSFT_unadjusted", "adjusted_close"), realSeries(t, "MSFT_unadjusted", "close")
	got := []int{f.try(meta).Runs, f.try(recent).Runs, f.try(adjusted).Runs, f.try(raw).Runs}
	if want := []int{1, 2, 1, 2}; !slices.Equal(got, want) {
		t.Errorf("runs = %v, want %v", got, want)
	}
	if a, b := f.cut(0.1, meta), f.cut(0.1, recent); a.At != b.At {
		t.Errorf("the two downloads are cut at %v and %v", a.At.UTC(), b.At.UTC())
	}
}
