package book_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/market/book"
	"github.com/assay/assay/market/load"
)

// A form feed parts a LOBSTER file from its messages.
func FuzzRead(f *testing.F) {
	property.Seed(f,
		"time,bid_price_1,bid_size_1,ask_price_1,ask_size_1,bid_price_2,bid_size_2,ask_price_2,ask_size_2|2024-03-04 09:30:00.5,9,1,11,2,8,3,12,4|2024-03-04 09:30:01,9,2,10,2,,,12,4",
		"timestamp;bids[0].price;bids[0].amount;asks[0].price;asks[0].amount|1709544600000;9,5;1;10;2|1709544600001;11;1;10;2",
		"110000,2,90000,1|100000,2,90000,3|9999999999,0,90000,3|\f34200.1,1,7,2,110000,-1|34200.2,7,0,0,-1,-1|34201,7,0,0,1,-1")
	savePlain, saveLadder := property.File(f, "book.csv"), property.File(f, snapshots)
	f.Fuzz(func(t *testing.T, text string) {
		path := savePlain(t, text)
		if ladder, events, paired := strings.Cut(text, "\f"); paired {
			path = saveLadder(t, ladder)
			if err := os.WriteFile(filepath.Join(filepath.Dir(path), messages), []byte(events), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		s := load.Settings{Files: []string{path}}
		book.Is(s)
		d, err := book.Read(t.Context(), s, 2, roomy)
		if err != nil {
			return
		}
		events := len(d.Bids[0].Price)
		ragged := func(l book.Level) bool { return len(l.Price) != events || len(l.Size) != events }
		if slices.ContainsFunc(slices.Concat(d.Bids, d.Asks), ragged) || d.Times != nil && len(d.Times) != events || !slices.IsSorted(d.Breaks) {
			t.Errorf("book = %+v", d.Book)
		}
	})
}
