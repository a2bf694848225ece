package prepare

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

// Notes says in a sentence how the data was read. It is empty for bars in memory that were left as they are.
func (d *Data) Notes() []string {
	var parts []string
	if len(d.Sources) > 0 {
		roles := slices.DeleteFunc(market.Standard(), func(name string) bool { return d.Frame.Column(name) == nil })
		parts = append(parts, fmt.Sprintf("%s, with %s", d.layout(), strings.Join(roles, ", ")), d.Adjustment())
	}
	if d.resampled != "" {
		parts = append(parts, d.resampled)
	}
	parts = append(parts, d.described...)
	if len(d.Joined) > 0 {
		var joined []string
		for _, j := range d.Joined {
			file := filepath.Base(j.Path)
			if j.Symbol != "" {
				file = j.Symbol + " from " + file
			}
			joined = append(joined, fmt.Sprintf("%s (%s)", file, phrase.Within(j.Names, 4)))
		}
		parts = append(parts, "joined "+phrase.Within(joined, 3))
	}
	if len(parts) == 0 {
		return nil
	}
	sentence := strings.Join(parts, "; ")
	return []string{strings.ToUpper(sentence[:1]) + sentence[1:] + "."}
}

// layout names the format and the order of rows, where the files agree on them.
func (d *Data) layout() string {
	first, parts := d.Sources[0], []string{}
	if len(d.Sources) > 1 {
		parts = append(parts, fmt.Sprintf("%d files", len(d.Sources)))
	}
	if !slices.ContainsFunc(d.Sources, func(s load.Source) bool { return s.Format != first.Format }) {
		parts = append(parts, first.Format)
	}
	if !slices.ContainsFunc(d.Sources, func(s load.Source) bool { return s.Order != first.Order }) {
		parts = append(parts, first.Order)
	}
	return strings.Join(parts, ", ")
}

// Adjustment says what was done about splits and dividends.
func (d *Data) Adjustment() string {
	var kinds []string
	for _, source := range d.Sources {
		for kind := range strings.SplitSeq(source.Adjustment, "; ") {
			if kind == "none" {
				kind = asGiven
			}
			if kind != "" && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	if len(kinds) > 1 {
		return "by symbol, " + strings.Join(kinds, ", or ")
	}
	return cmp.Or(append(kinds, asGiven)...)
}

const asGiven = "prices as given"

// Resampled says how the bars were resampled, if they were.
func (d *Data) Resampled() string { return d.resampled }
