package pipeline_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/split"
	"github.com/assay/assay/study"
)

// eachDamage calls try while one part after another of a decoded JSON value is absurd.
func eachDamage(value any, set func(any), where string, try func(where string)) {
	var absurd []any
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			eachDamage(v[key], func(to any) { v[key] = to }, where+"."+key, try)
		}
		absurd = []any{map[string]any{}}
	case []any:
		if len(v) > 0 {
			eachDamage(v[0], func(to any) { v[0] = to }, where+"[0]", try)
			absurd = []any{v[1:], append(slices.Clone(v), v[0]), []any{}}
		}
	case float64:
		absurd = []any{-1, 0, v + 1, 1_000_000_000, 1 << 62}
	case string:
		absurd = []any{""}
	case bool:
		absurd = []any{!v}
	}
	for _, to := range append(absurd, nil) {
		set(to)
		try(fmt.Sprintf("%s = %.40s", where, fmt.Sprint(to)))
	}
	set(value)
}

// changedKeys cuts a study down to what is not a default, which is far quicker to read.
func changedKeys(t testing.TB, text string) (changed string) {
	t.Helper()
	s, err := study.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	defaults := study.Default().Keys()
	for _, key := range s.Keys() {
		if !slices.Contains(defaults, key) {
			changed += key.Name + " = " + key.Value + "\n"
		}
	}
	return changed
}

// Anyone can compute a checksum, so whatever is accepted must also be safe to score with.
func TestADamagedModelIsRefusedOrScores(t *testing.T) {
	bars := savedBars(t)
	kinds := maps.Clone(savedKinds)
	kinds["tcn"] = []string{"model.kind=tcn", "model.hidden=[2]", "model.window=4", "model.symbol_embedding=2", "model.focus=true"}
	kinds["transformer"] = []string{"model.kind=transformer", "model.hidden=[4]", "model.window=3", "label.kind=direction"}
	for name, sets := range kinds {
		_, out, _ := savedRun(t, bars, append(sets, "features.use=[ret(1), ret(2)]")...)
		out.Model.Study, out.Model.Standing = changedKeys(t, out.Model.Study), nil
		file, _ := json.Marshal(out.Model)
		var whole any
		if err := json.Unmarshal(file, &whole); err != nil {
			t.Fatal(err)
		}
		eachDamage(whole, func(any) {}, name, func(where string) {
			defer func() {
				if cause := recover(); cause != nil {
					t.Errorf("%s: %v", where, cause)
				}
			}()
			text, _ := json.Marshal(whole)
			var m pipeline.SavedModel
			if m.UnmarshalJSON(text) != nil {
				return
			}
			if scores, err := scoreWith(&m, bars, split.Range{From: 380, To: 400}); err == nil && len(scores.Score) != bars.Cells() {
				t.Errorf("%s: %d scores for %d cells", where, len(scores.Score), bars.Cells())
			}
		})
	}
}
