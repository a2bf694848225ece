package load_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

// checkScattered deals a ragged panel out to files, some bars twice, and reads it back.
func checkScattered(t *testing.T, seed uint64, symbols, days, files int, arrangement string) error {
	random := rand.New(rand.NewPCG(seed, 0))
	series, rows := make([]market.Series, symbols), make([][]string, files)
	for day := range days {
		date := time.Date(2020, 1, 1+day, 0, 0, 0, 0, time.UTC)
		for s := range series {
			if day == 0 {
				series[s] = market.Series{Symbol: fmt.Sprintf("S%03d", s), Columns: []market.Column{{Name: market.Close}}}
			} else if random.IntN(4) == 0 {
				continue
			}
			closing := 100 + float64(random.IntN(1000))/100
			series[s].Times = append(series[s].Times, market.TimeOf(date))
			series[s].Columns[0].Values = append(series[s].Columns[0].Values, closing)
			for range 1 + random.IntN(20)/19 {
				file := random.IntN(files)
				rows[file] = append(rows[file], fmt.Sprintf("%s,%s,%v", date.Format(time.DateOnly), series[s].Symbol, closing))
			}
		}
	}
	var saved []string
	for i, own := range slices.DeleteFunc(rows, func(own []string) bool { return own == nil }) {
		switch arrangement {
		case "reversed":
			slices.Reverse(own)
		case "shuffled":
			random.Shuffle(len(own), func(a, b int) { own[a], own[b] = own[b], own[a] })
		}
		saved = append(saved, fmt.Sprint(i, ".csv"), "date,symbol,close\n"+strings.Join(own, "\n"))
	}
	got, err := load.Bars(t.Context(), load.Settings{Files: []string{save(t, saved...)}})
	if err != nil {
		return err
	}
	want, err := market.New(market.Dates, series...)
	if err == nil && got.Frame.Hash() != want.Hash() {
		err = fmt.Errorf("got %.300s; want %.300s", show(got.Frame), show(want))
	}
	return err
}

func TestRowsInAnyOrderAndFilesGiveOneFrame(t *testing.T) {
	arrangements := []string{"by time", "reversed", "shuffled"}
	property.Check(t, func(r *rapid.T) {
		count := func(name string, most int) int { return rapid.IntRange(1, most).Draw(r, name) }
		if err := checkScattered(t, uint64(count("seed", 1000)), count("symbols", 5), count("days", 12), count("files", 4), arrangements[count("order", 3)-1]); err != nil {
			r.Fatal(err)
		}
	})
	for i, arrangement := range arrangements { // enough for every core to have a share
		if err := checkScattered(t, 1, 150, 700, 1+i/2, arrangement); err != nil {
			t.Error(arrangement, err)
		}
	}
}
