package labelled

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/diagnose"
	"github.com/assay/assay/internal/gate"
	"github.com/assay/assay/market/load"
)

// Audit refuses features that give the label away, by their names or their
// values. It returns warnings about those that come close, or that the user keeps.
func (t *Table) Audit() (warnings []string, err error) {
	const certain, most = 0.9, 10
	var refusals []string
	judge := func(features []string, finding string, refuse bool) {
		if refuse && !slices.ContainsFunc(features, func(name string) bool { return among(name, t.keep...) }) {
			refusals = append(refusals, finding)
		} else {
			warnings = append(warnings, "Check that it was known at the time: "+finding+".")
		}
	}
	for _, name := range t.Features {
		// A bare y is as often a coordinate as a label, so its values decide.
		if load.NamesTheFuture(name) && !same(name, "y") {
			judge([]string{name}, fmt.Sprintf("column %q is named like a label, or like something later than its row", name), true)
		}
	}
	for _, g := range diagnose.Giveaways(t.Dataset) {
		what := fmt.Sprintf("column %q", g.Features[0])
		if len(g.Features) > 1 {
			what += fmt.Sprintf(" less column %q", g.Features[1])
		}
		judge(g.Features, fmt.Sprintf("%s alone explains %.0f%% of %s", what, 100*g.Explains, t.Label.Column), g.Explains >= certain)
	}
	if refusals == nil {
		return warnings[:min(len(warnings), most)], nil
	}
	return nil, gate.Errorf("the table gives its label away: %s.\nLeave a column out with --ignore NAME or, if it truly was known at the time, use it with --keep NAME",
		strings.Join(refusals[:min(len(refusals), most)], ";\n"))
}
