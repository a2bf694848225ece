package split_test

import (
	"fmt"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/split"
)

func ExampleSettings_WalkForward() {
	rolling := split.Settings{Kind: split.Rolling, Train: 6, Test: 4, Embargo: 1}
	for _, fold := range rolling.WalkForward(split.Range{From: 8, To: 18}) {
		fmt.Println("train", fold.Train, "test", fold.Test)
	}
	// Output:
	// train [{1 7}] test [{8 12}]
	// train [{5 11}] test [{12 16}]
	// train [{9 15}] test [{16 18}]
}

func ExampleSettings_Combinatorial() {
	folds, _, paths := split.Settings{Embargo: 1}.Combinatorial(split.Range{To: 60}, 2)
	fmt.Println(len(folds), "splits,", len(paths), "paths")
	fmt.Println("train", folds[6].Train, "test", folds[6].Test)
	fmt.Println(paths[0], paths[4])
	// Output:
	// 15 splits, 5 paths
	// train [{0 10} {23 30} {43 60}] test [{10 20} {30 40}]
	// [0 0 1 2 3 4] [4 8 11 13 14 14]
}

func TestWindowsTileTheTestAndStayPutAsBarsArrive(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		s := split.Settings{
			Kind:  rapid.SampledFrom([]string{split.Expanding, split.Rolling}).Draw(r, "kind"),
			Train: rapid.IntRange(1, 30).Draw(r, "train"), Test: rapid.IntRange(1, 30).Draw(r, "test"),
			Embargo: rapid.IntRange(0, 5).Draw(r, "embargo"),
		}
		end := rapid.IntRange(41, 200).Draw(r, "end")
		folds, longer := s.WalkForward(split.Range{From: 40, To: end}), s.WalkForward(split.Range{From: 40, To: end + 50})
		next := 40
		for k, fold := range folds {
			if fold.Test[0].From != next || fold.Train[0].To != next-s.Embargo || !reflect.DeepEqual(fold.Train, longer[k].Train) {
				r.Fatalf("fold %d is %v, and with more bars %v", k, fold, longer[k])
			}
			next = fold.Test[0].To
		}
		if next != end {
			r.Fatalf("the windows end at %d", next)
		}
	})
}

func TestFoldsAndSingle(t *testing.T) {
	tested := split.Range{From: 10, To: 20}
	if folds := (split.Settings{Kind: split.Expanding, Folds: 3}).WalkForward(tested); len(folds) != 3 || folds[2].Test[0] != (split.Range{From: 16, To: 20}) {
		t.Errorf("three folds are %v", folds)
	}
	if folds := (split.Settings{Kind: split.Single, Test: 2}).WalkForward(tested); len(folds) != 1 || folds[0].Test[0] != tested {
		t.Errorf("a single split is %v", folds)
	}
}
