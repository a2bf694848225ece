package pipeline

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/study"
)

func TestEveryKindIsCompleteAndInTheReference(t *testing.T) {
	for name, k := range kinds {
		if k.learner == nil || k.empty == nil || !k.isRule() && (k.work == nil || k.rowBytes == nil) {
			t.Errorf("%s needs learner and empty and, unless it is a rule, work and rowBytes", name)
		}
	}
	keys := study.Default().Keys()
	comment := keys[slices.IndexFunc(keys, func(k study.Key) bool { return k.Name == "model.kind" })].Comment
	listed := strings.Split(strings.Replace(comment, " or ", ", ", 1), ", ")
	if slices.Sort(listed); !slices.Equal(listed, slices.Sorted(maps.Keys(kinds))) {
		t.Errorf("the comment on model.Settings.Kind lists %v, but the kinds are %v", listed, slices.Sorted(maps.Keys(kinds)))
	}
}
