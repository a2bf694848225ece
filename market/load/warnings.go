package load

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// warnings collects what the user should know.
type warnings []string

func (w *warnings) add(format string, args ...any) { *w = append(*w, fmt.Sprintf(format, args...)) }

// A tally counts occurrences of one fault, and describes the first.
type tally struct {
	count int
	first string
}

func (t *tally) add(describe func() string) {
	if t.count++; t.count == 1 {
		t.first = describe()
	}
}

func (t *tally) include(later tally) {
	t.count, t.first = t.count+later.count, cmp.Or(t.first, later.first)
}

// report adds a warning about what was counted, if anything was.
func (t tally) report(w *warnings, what string) {
	switch {
	case t.count == 1:
		w.add("%s: %s", what, t.first)
	case t.count > 1:
		w.add("%s: %s and %d more", what, t.first, t.count-1)
	}
}

// mergedWarnings gives each kind of warning for the first file that has it, and counts the others.
func mergedWarnings(files []*file) (merged []string) {
	type kind struct {
		at, more    int
		first, last *file
	}
	kinds := map[string]*kind{}
	for _, f := range files {
		for _, warning := range f.warnings {
			// What tells one file's warning from another's is numbers, and all from a colon or a quote on.
			wording := strings.TrimPrefix(warning, f.source.Path+": ") + ":"
			wording = strings.Join(strings.FieldsFunc(wording[:strings.IndexAny(wording, `:"`)], unicode.IsDigit), "")
			switch k := kinds[wording]; {
			case k == nil:
				kinds[wording] = &kind{at: len(merged), first: f, last: f}
				fallthrough
			case k.first == f:
				merged = append(merged, warning)
			case k.last != f:
				k.more, k.last = k.more+1, f
			}
		}
	}
	for _, k := range kinds {
		if k.more > 0 {
			merged[k.at] += fmt.Sprintf(" (likewise in %d more of the files)", k.more)
		}
	}
	return merged
}
