// Package near compares floating-point figures in tests.
package near

import (
	"math"
	"testing"
)

// Equal fails the test unless got is within tolerance of want. NaN equals NaN.
func Equal[A, B ~float32 | ~float64](tb testing.TB, name string, got A, want B, tolerance float64) {
	tb.Helper()
	a, b := float64(got), float64(want)
	if a != b && !(math.Abs(a-b) <= tolerance) && (!math.IsNaN(a) || !math.IsNaN(b)) {
		tb.Errorf("%s is %v, want %v", name, got, want)
	}
}

// All is [Equal] for each pair of values, up to the first that differs.
func All[A, B ~float32 | ~float64](tb testing.TB, name string, got []A, want []B, tolerance float64) {
	tb.Helper()
	if len(got) != len(want) {
		tb.Errorf("%s has %d values, want %d", name, len(got), len(want))
		return
	}
	for i := 0; i < len(got) && !tb.Failed(); i++ {
		if Equal(tb, name, got[i], want[i], tolerance); tb.Failed() {
			tb.Logf("at index %d", i)
		}
	}
}
