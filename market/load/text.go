package load

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
)

// The roles of a table of text.
const (
	RoleText   Role = "text"
	RoleVector Role = "vector"
)

// textNames are what a column of text is called, the likeliest first.
var textNames = strings.Fields("headline headlines title text news body content article filing summary description message tweet")

// Dispatch is one row of a table of text.
type Dispatch struct {
	Clock  market.Time // as it was written; midnight for a date alone
	Offset market.Time // east of UTC
	Symbol string      // empty if it names none
	Words  string
	Vector []float32
}

// Dispatches is a table of dated text, in the file's order. Unlike a [Table]'s, its times may repeat.
type Dispatches struct {
	Rows     []Dispatch
	Zoned    bool // the clock readings fix instants
	Source   Source
	Warnings []string
}

// Texts reads a table's times, symbols and words. column names the words, or is
// empty. Of the settings it heeds the date order and the decimal mark.
func Texts(ctx context.Context, path, column string, s Settings) (*Dispatches, error) {
	sh, k, err := openText(ctx, path, column, s)
	if err != nil {
		return nil, err
	}
	words, err := sh.findWords(column)
	if err != nil {
		return nil, err
	}
	return sh.dispatches(k, func(row int, d *Dispatch) (bool, error) {
		d.Words = words.Words[words.Codes[row]]
		return d.Words != "", nil
	})
}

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

func openText(ctx context.Context, path, column string, s Settings) (*sheet, keys, error) {

	s = Settings{DateOrder: s.DateOrder, Decimal: s.Decimal}
	options := s.tableOptions()
	known, isText := options.Known, options.IsText
	named := func(name string) bool {
		return slices.Contains(textNames, fold(name)) || column != "" && strings.EqualFold(name, column)
	}
	options.Known = func(name string) bool { return known(name) || named(name) }
	options.IsText = func(name string) bool { return isText(name) || named(name) }
	t, err := only(table.Open(ctx, path, options))
	if err != nil {
		return nil, keys{}, err
	}
	s.Columns = map[string]string{string(RoleSymbol): ""} // a publisher or a topic must not pass for one
	sh := newSheet(t, s)
	k, err := sh.findKeys()
	if err != nil {
		if cause, _, advises := strings.Cut(err.Error(), "data.columns.time"); advises {
			err = fmt.Errorf("%s; give it a column named date that says when each item was published", cause[:strings.LastIndex(cause, "; ")])
		}
		return nil, k, err
	}
	if symbols := slices.DeleteFunc(sh.ranked(RoleSymbol), func(i int) bool { return sh.Columns[i].AsText() == nil }); len(symbols) > 0 {
		sh.assign(symbols[0], RoleSymbol)
		k.symbols = sh.Columns[symbols[0]].AsText()
	}
	return sh, k, nil
}

// findWords returns the column that is asked for, or named like text, or else the only one of sentences.
func (sh *sheet) findWords(asked string) (*table.Column, error) {
	var free, wordy []int
	for i, c := range sh.Columns {
		if sh.isFree(i) && c.Kind == table.Text {
			if free = append(free, i); slices.ContainsFunc(c.Words, func(text string) bool { return strings.Count(text, " ") >= 3 }) {
				wordy = append(wordy, i)
			}
		}
	}
	take := func(column int) (*table.Column, error) {
		sh.assign(column, RoleText)
		return sh.Columns[column], nil
	}
	wanted := textNames
	if asked != "" {
		wanted = []string{fold(asked)}
	}
	for _, name := range wanted {
		if at := slices.IndexFunc(free, func(i int) bool { return fold(sh.name(i)) == name }); at >= 0 {
			return take(free[at])
		}
	}
	switch {
	case asked != "":
		return nil, setting.Errorf("data.text_column", "%s has no column of text named %q; did you mean %q?", sh.Name, asked, setting.Nearest(asked, sh.names()))
	case len(wordy) == 1:
		return take(wordy[0])
	}
	return nil, sh.fault("none of %s is named headline or text; name the column of words with data.text_column", listed(sh.names()))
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
		return nil, sh.fault("there are no vectors among %s; number their columns, as in emb_0, emb_1, or write each as a list such as [0.1, -0.4]", listed(sh.names()))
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

// dispatches returns the dated rows that fill finds something in.
func (sh *sheet) dispatches(k keys, fill func(row int, d *Dispatch) (bool, error)) (*Dispatches, error) {
	all := &Dispatches{Zoned: k.times.Zoned}
	var empty tally
	for row, clock := range k.times.Times {
		if clock == table.NoTime {
			continue
		}
		d := Dispatch{Clock: market.Time(clock)}
		if k.times.Offsets != nil {
			d.Offset = market.Time(k.times.Offsets[row]) * minute
		}
		if k.symbols != nil {
			d.Symbol = k.symbols.Words[k.symbols.Codes[row]]
		}
		switch found, err := fill(row, &d); {
		case err != nil:
			return nil, err
		case found:
			all.Rows = append(all.Rows, d)
		default:
			empty.add(func() string { return sh.Where(row) })
		}
	}
	if all.Rows == nil {
		return nil, sh.fault("every row is empty")
	}
	empty.report(&sh.warnings, "rows with nothing in them were skipped")
	all.Source, all.Warnings = sh.source, sh.fileWarnings()
	return all, nil
}
