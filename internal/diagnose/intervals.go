package diagnose

import (
	"slices"

	"github.com/assay/assay/model"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
)

// Intervals measures classifiers on the same equally weighted rows, and each
// against the first. The intervals are a jackknife's over long adjacent blocks,
// so they hold although labels overlap and markets have spells.
func (b Base) Intervals(models []model.Model, d model.Dataset) []result.Intervals {
	const mostBlocks, leastHorizons = 20, 10
	blocks := make([][]result.Figures, len(models))
	sizes := make([]float64, max(min(mostBlocks, d.Len()/(leastHorizons*b.horizon)), 1))
	for k := range sizes {
		block := d.View(d.Rows[k*d.Len()/len(sizes) : (k+1)*d.Len()/len(sizes)])
		sizes[k] = float64(block.Len())
		for i, m := range models {
			blocks[i] = append(blocks[i], b.Measure(m, block))
		}
	}
	estimate := func(statistic func(without int) float64) result.Estimate {
		value, margin := stats.Jackknife(len(sizes), statistic)
		return result.Around(value, margin)
	}
	mean := func(of func(block int) result.Number) result.Estimate {
		return estimate(func(without int) float64 {
			var sum, rows float64
			for k, size := range sizes {
				if k != without {
					sum, rows = sum+size*float64(of(k)), rows+size
				}
			}
			return sum / rows
		})
	}
	all := make([]result.Intervals, len(models))
	for i, own := range blocks {
		all[i] = result.Intervals{
			Loss:     mean(func(k int) result.Number { return own[k].Loss }),
			Accuracy: mean(func(k int) result.Number { return own[k].Accuracy }),
			Behind:   mean(func(k int) result.Number { return own[k].Loss - blocks[0][k].Loss }),
			MacroF1:  estimate(func(without int) float64 { return macroF1(pooled(own, without, d.Classes)) }),
		}
	}
	return all
}

// pooled adds up the confusions of all blocks but one.
func pooled(blocks []result.Figures, without, classes int) [][]int {
	confusion := slices.Collect(slices.Chunk(make([]int, classes*classes), classes))
	for k, block := range blocks {
		for actual := 0; actual < classes && k != without; actual++ {
			for predicted, n := range block.Confusion[actual] {
				confusion[actual][predicted] += n
			}
		}
	}
	return confusion
}
