package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

// maxWords keeps the terms that are made of all files' words within a few gigabytes.
const maxWords = 512 << 20

const readTheFuture = "A pretrained language model may have read the future: if it was trained on anything written after an item, " +
	"its vector can hold what came next, and no test here can tell. Trust only the dates after its training ended."

// TextFiles are the keys of the [data] table that bring in text.
type TextFiles struct {
	Text       []string `toml:"text,omitempty"        comment:"tables of dated headlines or filings, with or without a symbol, for the model to learn from"`
	Vectors    []string `toml:"vectors,omitempty"     comment:"tables of dated vectors that a language model made of such text"`
	TextColumn string   `toml:"text_column,omitempty" comment:"the column of words, if it is not named headline, title or text"`
	ClosesAt   string   `toml:"closes_at,omitempty"   comment:"when daily bars close, such as '16:00 America/New_York'; left out, text with a time of day waits for the next date"`
}

// Given reports whether there is any text to read.
func (t TextFiles) Given() bool { return len(t.Text)+len(t.Vectors) > 0 }

// A posting is a row of text on its way to a bar.
type posting struct {
	market.Item     // its time is still that at which it was known
	bar         int // len(bars) if none has closed since
}

type textReader func(ctx context.Context, path, column string, s load.Settings) (*load.Dispatches, error)

// addText puts the items of the text files on the bars by whose close they were known.
func (d *Data) addText(ctx context.Context, source timeline, s Settings) error {
	words, err := d.readText(ctx, source, s, s.Text, load.Texts)
	if err != nil {
		return fmt.Errorf("data.text: %w", err)
	}
	vectors, err := d.readText(ctx, source, s, s.Vectors, load.Vectors)
	if err != nil {
		return fmt.Errorf("data.vectors: %w", err)
	}
	if vectors != nil {
		d.Warnings = append(d.Warnings, readTheFuture)
	}
	for i := range vectors {
		vectors[i].Words = "" // they only told the repeats
	}
	text := slices.Concat(words, vectors)
	slices.SortStableFunc(text, func(a, b market.Item) int { return cmp.Compare(a.Time, b.Time) })
	d.Frame = d.Frame.With()
	d.Frame.Text = text
	return d.Frame.Validate()
}

// carryText moves the text of the source bars to the resampled ones that draw on them.
func (d *Data) carryText(text market.Text) {
	var carried market.Text
	for _, item := range text {
		if bar := d.BarsBefore(item.Time); bar < len(d.lasts) {
			item.Time = d.Frame.Times[bar]
			carried = append(carried, item)
		}
	}
	d.Frame = d.Frame.With()
	d.Frame.Text = carried
}

func (d *Data) readText(ctx context.Context, source timeline, s Settings, paths []string, read textReader) (text market.Text, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	var postings []posting
	var accounts []string
	size := 0
	for _, path := range paths {
		t, err := read(ctx, path, s.TextColumn, load.Defaults())
		if _, open := errors.AsType[*table.Ambiguity](err); open { // the settings describe the price files
			t, err = read(ctx, path, s.TextColumn, s.Settings)
		}
		if err != nil {
			return nil, err
		}
		own, account, err := d.post(t, source, s.ClosesAt)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, p := range own {
			size += len(p.Words)
		}
		if size > maxWords {
			return nil, fmt.Errorf("%s takes the text past the limit of %d MiB; give shorter items, or fewer", path, maxWords>>20)
		}
		postings, accounts = append(postings, own...), append(accounts, account)
	}
	fresh := firstAppearances(postings)
	for _, p := range fresh {
		// The first bar would otherwise get all that came before it.
		if p.bar > 0 && p.bar < len(d.Frame.Times) {
			p.Time = d.Frame.Times[p.bar]
			text = append(text, p.Item)
		}
	}
	// Having none is no error: the few bars that a paper account fetches may bring no news.
	if last := fresh[len(fresh)-1].Time; d.Frame.Times[len(d.Frame.Times)-1]-last > longestPause(fresh) {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s: nothing is new after %s, so later bars are scored as if nothing had been written.", phrase.Within(paths, 3), market.Dates.Format(last)))
	}
	d.described = append(d.described, fmt.Sprintf("%s, duplicates removed: %d", phrase.Within(accounts, 3), len(postings)-len(fresh)))
	return text, nil
}

// longestPause returns the longest silence in the last year of some postings, and at least a long weekend.
func longestPause(postings []posting) market.Time {
	longest, since := 4*market.Day, postings[len(postings)-1].Time-365*market.Day
	for i := len(postings) - 1; i > 0 && postings[i].Time > since; i-- {
		longest = max(longest, postings[i].Time-postings[i-1].Time)
	}
	return longest
}

// post finds the symbol and the bar of each row, and gives an account of the file. Rows about other symbols are left out.
func (d *Data) post(t *load.Dispatches, source timeline, closesAt string) (postings []posting, account string, err error) {
	clock, err := d.clockFor(t, source, closesAt)
	if err != nil {
		return nil, "", err
	}
	symbols := d.Frame.Symbols
	roster, met, strangers := rosterOf(symbols), make([]bool, len(symbols)), map[string]bool{}
	for _, row := range t.Rows {
		p := posting{Item: market.Item{Words: row.Words, Vector: row.Vector}}
		if p.Time, p.bar = clock.place(row); row.Symbol == "" {
			postings = append(postings, p)
			continue
		}
		about := roster.findAll(row.Symbol)
		for _, s := range about {
			p.Symbol, met[s] = symbols[s], true
			postings = append(postings, p)
		}
		if about == nil {
			strangers[row.Symbol] = true
		}
	}
	if postings == nil {
		return nil, "", fmt.Errorf("none of its symbols is among the bars', such as %q; its nearest is %q. A price file without a symbol column takes its own name",
			symbols[0], table.Excerpt(setting.Nearest(symbols[0], slices.Sorted(maps.Keys(strangers)))))
	}
	d.Warnings = append(d.Warnings, t.Warnings...)
	if clock.doubt != "" {
		d.Warnings = append(d.Warnings, t.Source.Path+": "+clock.doubt)
	}
	if source.sessions != nil && onTheSameHour(t.Rows) {
		d.Warnings = append(d.Warnings, t.Source.Path+": most items are stamped on the same hour, as by feeds that know only the date; if so they are read too early, so remove the time of day")
	}
	var absent []string
	for s, symbol := range symbols {
		if !met[s] {
			absent = append(absent, symbol)
		}
	}
	if len(absent) > 0 && !slices.ContainsFunc(postings, func(p posting) bool { return p.Symbol == "" }) {
		d.Warnings = append(d.Warnings, t.Source.Path+": it has no rows for "+phrase.Within(absent, 6))
	}
	return postings, accountOf(t, clock.rule, strangers), nil
}

// findAll returns the symbols that a cell names. Feeds list several, as in "AAPL, MSFT" or ['AAPL', 'MSFT'].
func (r roster) findAll(cell string) (found []int) {
	if s, ok := r.find(cell); ok {
		return []int{s}
	}
	for name := range strings.FieldsFuncSeq(norm.NFKC.String(cell), func(r rune) bool { return strings.ContainsRune(`,;|[]'"$`, r) }) {
		if s, ok := r.find(strings.Trim(name, " .")); ok && !slices.Contains(found, s) {
			found = append(found, s)
		}
	}
	return found
}

// accountOf says which of a file's columns were read, and from when an item counts.
func accountOf(t *load.Dispatches, rule string, strangers map[string]bool) string {
	names := map[load.Role][]string{}
	for _, c := range t.Source.Columns {
		names[c.Role] = append(names[c.Role], table.Excerpt(c.Name))
	}
	what, read := "text", names[load.RoleText]
	if vector := names[load.RoleVector]; vector != nil {
		what, read = "vectors", vector
	}
	parts := []string{phrase.Within(read, 2), "known " + rule}
	if ignored := names[load.RoleIgnored]; ignored != nil {
		parts = append(parts, "not read: "+phrase.Within(ignored, 4))
	}
	if len(strangers) > 0 {
		parts = append(parts, "left out: the rows of "+table.Excerpt(phrase.Within(slices.Sorted(maps.Keys(strangers)), 3)))
	}
	return fmt.Sprintf("%s from %s (%s)", what, filepath.Base(t.Source.Path), strings.Join(parts, "; "))
}
