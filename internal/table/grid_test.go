package table

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/internal/property"
)

// readBothWays reads rows of a date, a word and two numbers as a grid, if they are one, and through encoding/csv.
func readBothWays(text string, separator byte) (got, want string, isGrid bool) {
	l := &layout{unit: "line", leastFields: 4}
	l.setKinds([]Kind{Time, Text, Number, Number})
	describe := func(b *builder, err error) string {
		var t *Table
		if err == nil {
			t, err = b.finish("", Options{})
		}
		if err != nil {
			return err.Error()
		}
		words := fmt.Sprint(t.Warnings, t.Where(t.Rows-1))
		for _, c := range t.Columns {
			words += fmt.Sprintln(c.Form, c.Numbers, c.Times, c.Codes, c.Words, c.Unread, c.Unknown, c.Doubt)
		}
		return words
	}
	fast, plain, b := newBuilder(l), newBuilder(l), block{[]byte(text), 1}
	endLinesWithLF(b.text)
	got = describe(fast, (&delimited{separator: separator}).parse(b, new(grid), fast))
	return got, describe(plain, b.records(separator, plain.add)), new(grid).split(b.text, separator, l)
}

func TestGridsAgreeWithEncodingCSV(t *testing.T) {
	grids, texts := 0, 0
	property.Check(t, func(t *rapid.T) {
		separator := rapid.SampledFrom([]string{",", ";", "\t"}).Draw(t, "separator")
		number := rapid.StringMatching(rapid.SampledFrom([]string{`[0-9]{1,5}(\.[0-9]{1,4})?`, `-?[0-9]{0,4}(,[0-9]{0,4})?`, `[0-9.e/:é ]{0,9}`}).Draw(t, "numbers"))
		var text strings.Builder
		for range rapid.IntRange(1, 12).Draw(t, "rows") {
			cells := []string{
				rapid.StringMatching(`2024-01-0[1-3]`).Draw(t, "date"), rapid.StringMatching(`[AB¬ ]{0,2}`).Draw(t, "word"),
				number.Draw(t, "first"), number.Draw(t, "second"),
			}
			at := rapid.IntRange(0, 3).Draw(t, "cell")
			switch rapid.IntRange(0, 30).Draw(t, "change") {
			case 5, 6, 7, 8:
				cells[at] = `"` + cells[at] + `"`
			case 9:
				cells[at] = rapid.StringMatching("[\"\n\r,;1a]{0,4}").Draw(t, "odd")
			}
			text.WriteString(strings.Join(cells, separator) + rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end"))
		}
		got, want, isGrid := readBothWays(text.String(), separator[0])
		if got != want {
			t.Fatalf("%q gives\n%s\nand should give\n%s", text.String(), got, want)
		}
		if texts++; isGrid {
			grids++
		}
	})
	if 3*grids < texts {
		t.Errorf("only %d of the %d texts were grids", grids, texts)
	}
}

func TestShortNumbersAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	cells := []string{"1.5", "1000"}
	for range 50_000 {
		cell := fmt.Sprintf("%09d", random.IntN(1e9))[:1+random.IntN(9)]
		if point := 1 + random.IntN(len(cell)); point < len(cell) {
			cell = cell[:point] + "." + cell[point:]
		}
		cells = append(cells, cell)
	}
	got, err := read("close\n"+strings.Join(cells, "\n")+"\n", testOptions)
	if err != nil || got.Rows != len(cells) {
		t.Fatal(got, err)
	}
	for i, cell := range cells {
		if want, _ := strconv.ParseFloat(cell, 64); got.Columns[0].Numbers[i] != want {
			t.Fatalf("%q = %v", cell, got.Columns[0].Numbers[i])
		}
	}
}

func FuzzGrid(f *testing.F) {
	property.Seed(f, "2024-01-02,A,1.5,1000|2024-01-02,B,12.345,7", `"2024-01-02","A","1.5",""`+"\r|2024-01-03,A,.5,5.")
	f.Fuzz(func(t *testing.T, text string) {
		if got, want, _ := readBothWays(text, ','); got != want {
			t.Errorf("%q gives\n%s\nand should give\n%s", text, got, want)
		}
	})
}
