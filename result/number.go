package result

import (
	"encoding/json"
	"math"
)

// Number is a figure that may be undefined: NaN in Go, null in JSON.
type Number float64

// Undefined returns the figure that does not exist.
func Undefined() Number { return Number(math.NaN()) }

// Defined reports whether n is finite.
func (n Number) Defined() bool { return math.Abs(float64(n)) <= math.MaxFloat64 }

// MarshalJSON writes null for what is not finite.
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON reads null as NaN.
func (n *Number) UnmarshalJSON(data []byte) error {
	*n = Undefined()
	return json.Unmarshal(data, (*float64)(n))
}

// Estimate is a figure with its 95% interval.
type Estimate struct {
	Value Number `json:"value"`
	Low   Number `json:"low"`
	High  Number `json:"high"`
}

// Around returns the estimate whose interval reaches a margin to either side.
func Around(value, margin float64) Estimate {
	return Estimate{Number(value), Number(value - margin), Number(value + margin)}
}
