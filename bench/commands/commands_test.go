package commands

import (
	"slices"
	"testing"
)

func TestANameChoosesItsFamily(t *testing.T) {
	chosen, err := choose([]string{"paper", "judge"})
	var names []string
	for _, r := range chosen {
		names = append(names, r.name)
	}
	if want := []string{"paper-start", "paper-step", "paper-replay", "judge"}; err != nil || !slices.Equal(names, want) {
		t.Errorf("got %v, want %v; %v", names, want, err)
	}
	if _, err := choose([]string{"pap"}); err == nil {
		t.Error("part of a word chose a row")
	}
}

func TestTheLargestInputIsTenTimesTheUsual(t *testing.T) {
	for _, r := range rows {
		if sizes := r.input.sizes; sizes[tenfold] != 0 && sizes[tenfold] != 10*sizes[usual] {
			t.Errorf("%s has sizes %v", r.name, sizes)
		}
	}
}
