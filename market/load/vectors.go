package load

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/assay/assay/internal/table"
)

// Vectors is [Texts] for the vectors that a language model made: numbered
// columns such as emb_0, emb_1, or one column of lists. No other number is read.
// The words come too, if there are any, since they tell which rows are repeats.
func Vectors(ctx context.Context, path, column string, s Settings) (*Dispatches, error) {
	sh, k, err := openText(ctx, path, column, s)
	if err != nil {
		return nil, err
	}
	vectorAt, err := sh.findVectors()
	if err != nil {
		return nil, err
	}
	words, _ := sh.findWords(column)
	size := 0
	return sh.dispatches(k, func(row int, d *Dispatch) (bool, error) {
		if words != nil {
			d.Words = words.Words[words.Codes[row]]
		}
		d.Vector = vectorAt(row)
		missing := func(x float32) bool { return math.IsNaN(float64(x - x)) }
		if !slices.ContainsFunc(d.Vector, func(x float32) bool { return !missing(x) }) {
			return false, nil
		}
		if size == 0 {
			size = len(d.Vector)
		}
		if slices.ContainsFunc(d.Vector, missing) || len(d.Vector) != size {
			return false, sh.fault("%s does not hold a whole vector of %d finite numbers; complete or remove the row", sh.Where(row), size)
		}
		return true, nil
	})
}

// findVectors returns a function that gives a row's vector, with NaN for what is not a number.
func (sh *sheet) findVectors() (func(row int) []float32, error) {
	for i, c := range sh.Columns {
		if sh.isFree(i) && c.Kind == table.Text && slices.ContainsFunc(c.Words, func(text string) bool { return len(listIn(text)) > 1 }) &&
			!slices.ContainsFunc(c.Words, func(text string) bool { return text != "" && text[0] != '[' }) {
			sh.assign(i, RoleVector)
			return func(row int) []float32 { return listIn(c.Words[c.Codes[row]]) }, nil
		}
	}
	columns := sh.numbered()
	if len(columns) < 2 {
		return nil, sh.fault("there are no vectors among %s; number their columns, as in emb_0, emb_1, or write each as a list such as [0.1, -0.4]", table.Listed(sh.names()))
	}
	for _, i := range columns {
		if err := sh.trusted(i); err != nil {
			return nil, err
		}
		sh.assign(i, RoleVector)
	}
	return func(row int) []float32 {
		vector := make([]float32, len(columns))
		for j, i := range columns {
			vector[j] = float32(sh.Columns[i].Numbers[row])
		}
		return vector
	}, nil
}

// numbered returns the longest run of columns whose names differ only in a
// number that counts up from 0 or 1, in that order. Returns over 1, 5 and 20 days are no such run.
func (sh *sheet) numbered() (longest []int) {
	type place struct {
		stem   string
		number int
	}
	columns, starts := map[place]int{}, []place{}
	for i, c := range sh.Columns {
		stem := strings.TrimRightFunc(c.Name, unicode.IsDigit)
		if number, err := strconv.Atoi(c.Name[len(stem):]); err == nil && sh.isFree(i) && c.Kind != table.Empty && !NamesTheFuture(c.Name) {
			p := place{strings.ToLower(stem), number}
			if columns[p] = i; number <= 1 {
				starts = append(starts, p)
			}
		}
	}
	for _, p := range starts {
		var run []int
		for i, ok := columns[p]; ok; i, ok = columns[p] {
			run, p.number = append(run, i), p.number+1
		}
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

// listIn reads numbers in brackets, parted by commas or spaces. It is nil unless the text starts with one.
func listIn(text string) (list []float32) {
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("[],", r) }) {
		x, err := strconv.ParseFloat(field, 32)
		if err != nil && list == nil {
			return nil
		} else if err != nil {
			x = math.NaN()
		}
		list = append(list, float32(x))
	}
	return list
}
