package assay_test

import (
	"context"
	"fmt"
	"log"

	"github.com/assay/assay"
	"github.com/assay/assay/market/synth"
	"github.com/assay/assay/study"
)

// For a price file, use study.Default("META.csv") and empty Options.
func Example() {
	settings := synth.Defaults()
	settings.Edge, settings.Sharpe, settings.Years = "ar", 6, 5
	bars, _ := synth.Market(settings)
	s := study.Default()
	s.Model.Hidden = []int{4}
	r, err := assay.Run(context.Background(), s, assay.Options{Frame: bars, NoLedger: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Strategies[0].Name, r.Verdict, r.PValue)
	// Output: mlp edge 0.005
}

func ExampleRun() {
	s := study.Default("prices.csv")
	s.Trade.CostBps = 3
	r, err := assay.Run(context.Background(), s, assay.Options{Out: "third"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Verdict, r.Strategies[0].Sharpe, r.Sentence)
}
