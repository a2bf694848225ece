package diagnose_test

import (
	"slices"
	"testing"

	"github.com/assay/assay/internal/diagnose"
	"github.com/assay/assay/model"
)

func TestSamplesComeInEvenlySpreadRuns(t *testing.T) {
	d := model.Dataset{Rows: []int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}
	for n, want := range map[int][]int32{5: {0, 1, 4, 5, 8}, 9: {0, 1, 2, 3, 4, 5, 6, 7, 8}, 11: d.Rows} {
		if got := diagnose.SampleRuns(d, n, 2).Rows; !slices.Equal(got, want) {
			t.Errorf("%d rows: got %v, want %v", n, got, want)
		}
	}
}
