package result

import (
	"github.com/assay/assay/hedge"
	"github.com/assay/assay/hedge/surface"
)

// Hedge is a learned hedge beside the textbook ones.
type Hedge struct {
	Format  int    `json:"format"`
	Command string `json:"command"`
	hedge.Result
	Notes []string `json:"notes"` // on how any bars were read, and which were kept back
	Study string   `json:"study"`
	Out   string   `json:"out,omitempty"`
}

// Surface is how well a network learned Heston's volatilities and, given quotes, the market that fits them.
type Surface struct {
	Format      int                  `json:"format"`
	Command     string               `json:"command"`
	Accuracy    surface.Accuracy     `json:"accuracy"`
	Box         []surface.Range      `json:"box"`
	File        string               `json:"file,omitempty"`
	Calibration *surface.Calibration `json:"calibration,omitempty"`
	Seconds     float64              `json:"seconds,omitempty"` // to calibrate and reprice
	Notes       []string             `json:"notes"`
	Warnings    []string             `json:"warnings"`
	Out         string               `json:"out,omitempty"`
}
