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
	market.Item             // its time is still that at which it was known
	bar         int         // len(bars) if none has closed since
	written     market.Time // its stamp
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
	if last := text[len(text)-1].Time; d.Frame.Times[len(d.Frame.Times)-1]-last > storyLife {
		d.Warnings = append(d.Warnings, "The text ends on "+market.Dates.Format(last)+", so later bars are scored as if nothing had been written.")
	}
	d.Frame = d.Frame.With()
	d.Frame.Text = text
	return d.Frame.Validate()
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
		own, rule, err := d.post(t, source, s.ClosesAt)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, p := range own {
			size += len(p.Words)
		}
		if size > maxWords {
			return nil, fmt.Errorf("%s takes the text past the limit of %d MiB; give shorter items, or fewer", path, maxWords>>20)
		}
		postings, accounts = append(postings, own...), append(accounts, accountOf(t, rule))
	}
	fresh := firstAppearances(postings)
	for _, p := range fresh {
		// The first bar would otherwise get all that came before it.
		if p.bar > 0 && p.bar < len(d.Frame.Times) {
			p.Time = d.Frame.Times[p.bar]
			text = append(text, p.Item)
		}
	}
	if text == nil {
		return nil, fmt.Errorf("the items run from %s to %s, and none falls among the bars from %s to %s",
			market.Dates.Format(postings[0].written), market.Dates.Format(postings[len(postings)-1].written), d.Frame.When(0), d.Frame.When(len(d.Frame.Times)-1))
	}
	d.described = append(d.described, fmt.Sprintf("%s, duplicates removed: %d", few(accounts, 3), len(postings)-len(fresh)))
	return text, nil
}

// post finds the symbol and the bar of each row, and says by what rule. Rows about other symbols are left out.
func (d *Data) post(t *load.Dispatches, source timeline, closesAt string) (postings []posting, rule string, err error) {
	clock, err := d.clockFor(t, source, closesAt)
	if err != nil {
		return nil, "", err
	}
	symbols := d.Frame.Symbols
	roster, met, strangers := rosterOf(symbols), make([]bool, len(symbols)), map[string]bool{}
	for _, row := range t.Rows {
		p := posting{Item: market.Item{Words: row.Words, Vector: row.Vector}, written: row.Clock - row.Offset}
		if row.Symbol != "" {
			s, found := roster.find(row.Symbol)
			if !found {
				strangers[row.Symbol] = true
				continue
			}
			p.Symbol, met[s] = symbols[s], true
		}
		p.Time, p.bar = clock.place(row)
		postings = append(postings, p)
	}
	if postings == nil {
		return nil, "", fmt.Errorf("none of its symbols is among the bars', such as %q; its nearest is %q. A price file without a symbol column takes its own name",
			symbols[0], table.Excerpt(setting.Nearest(symbols[0], slices.Sorted(maps.Keys(strangers)))))
	}
	d.Warnings = append(d.Warnings, t.Warnings...)
	if clock.doubt != "" {
		d.Warnings = append(d.Warnings, t.Source.Path+": "+clock.doubt)
	}
	var absent []string
	for s, symbol := range symbols {
		if !met[s] {
			absent = append(absent, symbol)
		}
	}
	if len(absent) > 0 && !slices.ContainsFunc(postings, func(p posting) bool { return p.Symbol == "" }) {
		d.Warnings = append(d.Warnings, t.Source.Path+": it has no rows for "+few(absent, 6))
	}
	return postings, clock.rule, nil
}

// accountOf says which of a file's columns were read, and from when an item counts.
func accountOf(t *load.Dispatches, rule string) string {
	names := map[load.Role][]string{}
	for _, c := range t.Source.Columns {
		names[c.Role] = append(names[c.Role], table.Excerpt(c.Name))
	}
	what, read := "text", names[load.RoleText]
	if vector := names[load.RoleVector]; vector != nil {
		what, read = "vectors", vector
	}
	parts := []string{few(read, 2), "known " + rule}
	if ignored := names[load.RoleIgnored]; ignored != nil {
		parts = append(parts, "not read: "+few(ignored, 4))
	}
	return fmt.Sprintf("%s from %s (%s)", what, filepath.Base(t.Source.Path), strings.Join(parts, "; "))
}
