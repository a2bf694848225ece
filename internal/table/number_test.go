package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/assay/assay/internal/property"
)

func TestNumbersAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]float64{
		"12": 12, "-0.25": -0.25, " +3.5 ": 3.5, ".5": 0.5, "5.": 5, "1e-3": 0.001, "1,5E+03": 1500,
		"1,234.5": 1234.5, "1.234,5": 1234.5, "1\u00a0234,5": 1234.5, "1'234.50": 1234.5, "1,38,31,477": 13831477,
		"$6.47": 6.47, "-$5": -5, "R$ 5,20": 5.2, "12,5 €": 12.5, "Rs. 45.5": 45.5, "12.5 USD": 12.5,
		"(12.5)": -12.5, "12.5-": -12.5, "−3": -3, "１２．５": 12.5,
		"1.29M": 1290000, "221.74K": 221740, "12,09M": 12090000, "3.5万": 35000, "-2.17%": -2.17, "inf": math.Inf(1),
	} {
		if got, _, ok := parseNumber(text); !ok || got != want {
			t.Errorf("%q = %v, %v; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "-", "about 5", "1.2.3", "12,34,5", "02.01.2024", "2024-01-02", "9:30", "1m", "0x10", "1_000", "5 5", "1e", "--5", "1e999"} {
		if got, _, ok := parseNumber(text); ok {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestPlainNumbersAgreeWithStrconv(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,12}(\.[0-9]{1,12})?`).Draw(t, "text")
		want, _ := strconv.ParseFloat(text, 64)
		if got, _, ok := parsePlain(text); !ok || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%q = %v; want %v", text, got, want)
		}
	})
}

func TestNumbersInFullAreRoundedCorrectly(t *testing.T) {
	texts := []string{"9007199254740993", "9007199254740995.0", "4503599627370496.5", "4503599627370497.5", "4503599627370496.51", "0.00000000000000000", "999999999999999999"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		digits, point := fmt.Sprintf("%019d", random.Uint64N(1e19))[:16+random.IntN(4)], 1+random.IntN(15)
		texts = append(texts, digits[:point]+"."+digits[point:])
	}
	for _, text := range texts {
		want, _ := strconv.ParseFloat(text, 64)
		if got, _, ok := parsePlain(text); !ok || got != want {
			t.Fatalf("%q = %v; want %v", text, got, want)
		}
	}
}

func TestDatesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"2024-03-04": "2024-03-04T00:00:00", "2024.3.4": "2024-03-04T00:00:00", "2024年3月4日": "2024-03-04T00:00:00",
		"2024. 3. 4.": "2024-03-04T00:00:00", "04-Mar-24": "2024-03-04T00:00:00", "04MAR2024": "2024-03-04T00:00:00",
		"Mon, March 4th, 2024": "2024-03-04T00:00:00", "4 de março de 2024": "2024-03-04T00:00:00", "4. März 2024": "2024-03-04T00:00:00",
		"2024-03": "2024-03-01T00:00:00", "Mar 2024": "2024-03-01T00:00:00", "03/2024": "2024-03-01T00:00:00",
		"2024-03-04 9:30": "2024-03-04T09:30:00", "20240304 093000": "2024-03-04T09:30:00", "2024-03-04 12:05 AM": "2024-03-04T00:05:00",
		"2024-03-04 11-PM": "2024-03-04T23:00:00", "2024-03-04 09:30:00 EST": "2024-03-04T09:30:00",
		"20240304 09:30:00 US/Eastern": "2024-03-04T09:30:00", "2024-03-04T09:30:00.25Z": "2024-03-04T09:30:00.25Z",
		"2024-03-04 09:30:00+05:30": "2024-03-04T09:30:00+05:30", "Mar 04 2024 09:30:00 GMT-0500 (EST)": "2024-03-04T09:30:00-05:00",
	} {
		m, ok := parseMoment(text)
		got := time.Unix(0, m.wall).UTC().Format("2006-01-02T15:04:05.999")
		if m.zoned {
			got += time.Unix(0, 0).In(time.FixedZone("", int(m.offset)*60)).Format("Z07:00")
		}
		if !ok || got != want {
			t.Errorf("%q = %s, %v; want %s", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "Date", "May", "2023-02-29", "2024-13-01", "32/13/2024", "9999-01-01", "2024-03-04 25:00", "2024-03-04 x", "2:1"} {
		if _, ok := parseMoment(text); ok {
			t.Errorf("%q was read as a time", text)
		}
	}
}

func TestNumbersThatStandForTimes(t *testing.T) {
	for _, c := range []struct {
		numbers []float64
		want    string // the last time
	}{
		{[]float64{20240304}, "2024-03-04 00:00:00"},
		{[]float64{192607}, "1926-07-01 00:00:00"},
		{[]float64{202403040930}, "2024-03-04 09:30:00"},
		{[]float64{45355.5}, "2024-03-04 12:00:00"},
		{[]float64{1709544600}, "2024-03-04 09:30:00"},
		{[]float64{1709544600e9}, "2024-03-04 09:30:00"},
		{[]float64{1735603200000, 1735689600000000}, "2025-01-01 00:00:00"},
		{[]float64{1709544600e3, 86400e3, 20 * 86400e3}, "1970-01-21 00:00:00"}, // not 2024 in seconds
		{[]float64{0, 1, 2}, ""},
		{[]float64{20240304, 20241340}, ""},
	} {
		got := ""
		if times := (&Column{Kind: Number, Numbers: c.numbers}).AsTime(); times != nil {
			got = time.Unix(0, times.Times[len(c.numbers)-1]).UTC().Format(time.DateTime)
		}
		if got != c.want {
			t.Errorf("%v ends at %q; want %q", c.numbers, got, c.want)
		}
	}
}

func FuzzCell(f *testing.F) {
	for _, seed := range []string{"1,234.5", "($1.2M)", "-1e5", "2024-03-04T09:30:00+01:00", "4 Mar 24 9:30 PM", "03/04/05"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _, ok := parseNumber(text)
		if want, err := strconv.ParseFloat(text, 64); ok && (math.IsNaN(got) || err == nil && got != want) {
			t.Errorf("%q = %v; strconv gives %v", text, got, want)
		}
		if m, ok := parseMoment(text); ok && m.wall == NoTime {
			t.Errorf("%q is a time and no time", text)
		}
	})
}
