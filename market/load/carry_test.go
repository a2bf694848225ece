package load_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/market/load"
)

func TestOwnPricesMoveWithTheBar(t *testing.T) {
	run(t, []trial{
		{name: "a dividend", text: "Date,Close,Adj Close,VWAP,RSI| 2024-03-04,100,95,101,90", want: "X 03-04 95 95.95 90"},
		{name: "adjusted already", text: "Date,Close,Adj Close,VWAP| 2024-03-04,100,80,80.5", want: "X 03-04 80 80.5"},
		{name: "asked for as traded", text: "Date,Close,Adj Close,raw_close| 2024-03-04,100,95,100", want: "X 03-04 95 100"},
		{name: "a declared split", settings: load.Settings{Splits: []string{"2024-03-05 4:1"}},
			text: "Date,Close,Volume,vwap,ATR14,avg_volume,trades| 2024-03-04,200,1000,204,8,1100,7| 2024-03-05,51,4000,50,2,4100,9",
			want: "X 03-04 50 4000 51 2 4400 7| X 03-05 51 4000 50 2 4100 9"},
	})
}

// Whatever they are called, averages of the traded price keep their ratio to the
// close, while averages of the adjusted price, and oscillators near 50, stay as they are.
func TestOwnPricesAreToldByTheirValues(t *testing.T) {
	const days = 2000
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		traded, adjusted := make([]float64, days), make([]float64, days)
		price, factor := 50.0, 1.0
		for i := days - 1; i >= 0; i-- {
			traded[i], adjusted[i] = price, price*factor
			if price *= math.Exp(random.NormFloat64() / 100); i%63 == 0 {
				factor *= 0.993
			}
			if i == days/2 && seed%2 == 0 {
				price, factor = price*2, factor/2
			}
		}
		mean := func(prices []float64, i, length int) (sum float64) {
			for j := i - length + 1; j <= i && i >= length; j++ {
				sum += prices[j] / float64(length)
			}
			return sum
		}
		names := []string{"a", "b", "sma200", "d", "e", "f"}
		var text strings.Builder
		text.WriteString("Date,Close,Adj Close," + strings.Join(names, ","))
		rows := make([][]float64, days)
		for i := range rows {
			rows[i] = []float64{
				traded[i] * (1 + random.NormFloat64()/300), 0.95 * mean(traded, i, 20), mean(traded, i, 200),
				mean(adjusted, i, 20), mean(adjusted, i, 200), 50 + 400*math.Log(adjusted[i]/adjusted[max(i-5, 0)]),
			}
			fmt.Fprintf(&text, "| %s,%v,%v", time.Date(2015, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), traded[i], adjusted[i])
			for _, v := range rows[i] {
				fmt.Fprintf(&text, ",%v", v)
			}
		}
		data, err := load.Bars(t.Context(), load.Settings{Files: []string{save(t, "X.csv", text.String())}})
		if err != nil {
			t.Fatal(err)
		}
		const day = 300
		for k, name := range names {
			want := rows[day][k]
			if k < 3 {
				want *= adjusted[day] / traded[day]
			}
			if got := data.Frame.Column(name)[day]; math.Abs(got/want-1) > 1e-9 {
				t.Errorf("seed %d: %s is %v, want %v", seed, name, got, want)
			}
		}
		if said := data.Sources[0].Adjustment; !strings.HasSuffix(said, "also to a, b, sma200") {
			t.Errorf("seed %d: the adjustment is %q", seed, said)
		}
	}
}
