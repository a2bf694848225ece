package market_test

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/market"
)

// complete has something in every field of a frame.
func complete() *market.Frame {
	return &market.Frame{
		Times: []market.Time{-1, 2}, Stamp: market.Instants, Symbols: []string{"A", "\xff"}, Starts: []int{0, 1, 2}, Bars: []int32{0, 1},
		Columns:     []market.Column{{Name: market.Close, Values: []float64{1, 2}}},
		SectorNames: map[float64]string{2: "b", 1: "a"},
		Text:        market.Text{{Time: 2, Symbol: "A", Words: "up", Vector: []float32{1}}},
	}
}

func TestEncodingCarriesEveryField(t *testing.T) {
	f := complete()
	for _, part := range []any{*f, f.Columns[0], f.Text[0]} {
		for field, value := range reflect.ValueOf(part).Fields() {
			if value.IsZero() {
				t.Errorf("give %s a value in complete, and a place in Encode", field.Name)
			}
		}
	}
	if g, err := market.Decode(f.Encode()); err != nil || !reflect.DeepEqual(f, g) {
		t.Errorf("got %+v; %v", g, err)
	}
}

func TestEncodingIsAsWrittenByHand(t *testing.T) {
	const one, two = "\x00\x00\x00\x00\x00\x00\xf0\x3f", "\x00\x00\x00\x00\x00\x00\x00\x40"
	want := "assay bars\n\x01" + "\x02" + "\x04\x01\x04" + "\x04\x02A\x02\xff" + "\x06\x00\x02\x04" + "\x04\x00\x02" +
		"\x02\x0aclose\x04" + one + two + "\x04" + one + two + "\x02a\x02b" + "\x02\x04\x02A\x04up\x02\x00\x00\x80\x3f"
	if got := string(complete().Encode()); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if _, err := market.Decode([]byte(strings.Replace(want, "\n\x01", "\n\x02", 1))); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("a later format gave %v", err)
	}
}

func TestEncodingKeepsEveryBit(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		f := complete().With(market.Column{
			Name:   "my " + rapid.String().Draw(t, "name"),
			Values: []float64{math.Float64frombits(rapid.Uint64().Draw(t, "bits")), math.NaN()},
		})
		if g, err := market.Decode(f.Encode()); err != nil || g.Hash() != f.Hash() {
			t.Fatalf("got %+v; %v", g, err)
		}
	})
}

func TestDamagedBarsAreAnErrorOrAValidFrame(t *testing.T) {
	whole := complete().Encode()
	for n := range whole {
		if _, err := market.Decode(whole[:n]); err == nil {
			t.Errorf("the first %d bytes were taken for a frame", n)
		}
		for b := range 256 {
			changed := bytes.Clone(whole)
			changed[n] = byte(b)
			if f, err := market.Decode(changed); err == nil && f.Validate() != nil {
				t.Errorf("byte %d as %d gave an invalid frame", n, b)
			}
		}
	}
}
