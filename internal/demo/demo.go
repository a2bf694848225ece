// Package demo holds the two markets of `assay demo`.
//
// wti.csv.gz is the daily spot price of West Texas Intermediate crude oil at
// Cushing, Oklahoma, from the US Energy Information Administration, by way of
// FRED (series DCOILWTICO). As a work of the US government it is in the public domain.
package demo

import (
	"bytes"
	"context"
	_ "embed" // for the prices

	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
	"github.com/assay/assay/market/synth"
)

//go:embed wti.csv.gz
var wti []byte

// Market is a market to run the default study on.
type Market struct {
	Key, Title string
	Frame      *market.Frame
}

// Markets returns a real market and a generated one with a planted edge.
func Markets(ctx context.Context, seed uint64) ([]Market, error) {
	oil, err := load.Read(ctx, "WTI.csv.gz", bytes.NewReader(wti))
	if err != nil {
		return nil, err
	}
	s := synth.Defaults()
	s.Edge, s.Sharpe, s.Years, s.Seed = "ar", 3, 20, seed
	planted, err := synth.Market(s)
	if err != nil {
		return nil, err
	}
	return []Market{
		{"real", "Real: WTI crude oil (US Energy Information Administration, public domain)", oil.Frame},
		{"planted", "Generated, with a planted edge: each day's move partly carries into the next", planted},
	}, nil
}
