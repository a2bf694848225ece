//go:build !unix

package commands

import (
	"math"
	"os"
)

// peakBytes is unknown here once a process has ended.
func peakBytes(*os.ProcessState) float64 { return math.NaN() }
