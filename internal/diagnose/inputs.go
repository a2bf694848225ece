package diagnose

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/model"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
)

// sampled is how many rows are enough to tell what a column is.
const sampled = 4000

// Inputs returns what is wrong with the features of the training rows. closes
// has a price for each row of the matrix, or is nil if none are known.
func Inputs(train model.Dataset, closes []float64) []result.Diagnosis {
	sample := Sample(train, sampled)
	columns := columnsOf(sample)
	var levels, constants []string
	for j, name := range train.Features {
		first := train.Row(train.Rows[0])[j]
		if !slices.ContainsFunc(train.Rows, func(row int32) bool { return train.Row(row)[j] != first }) {
			constants = append(constants, name)
		} else if isLevel(sample, j, columns[j], closes) {
			levels = append(levels, name)
		}
	}
	return found(
		blame(result.PriceLevels, levels, "Raw price levels: %s. Later prices leave the range that was trained on, and a level says nothing of the next move.",
			"Use ratios, such as close / sma(50) - 1, or the compact preset."),
		duplicates(train.Features, columns),
		blame(result.Constants, constants, "The same on every training row: %s.", "Leave them out, or give data that has them."),
	)
}

// named is how many inputs a finding lists.
const named = 5

func blame(code string, inputs []string, finding, advice string) result.Diagnosis {
	if inputs == nil {
		return result.Diagnosis{}
	}
	return result.Diagnosis{Code: code, Finding: fmt.Sprintf(finding, phrase.First(inputs, named)), Advice: advice, Inputs: inputs}
}

func columnsOf(d model.Dataset) [][]float64 {
	columns := make([][]float64, len(d.Features))
	for j := range columns {
		columns[j] = make([]float64, d.Len())
		for i, row := range d.Rows {
			columns[j][i] = float64(d.Row(row)[j])
		}
	}
	return columns
}

// isLevel reports whether feature j, with these values, wanders as a price does.
// Slow ratios wander too, so it must also stay near the close or, where there is
// none, be too large for a ratio and move by small fractions of itself.
func isLevel(d model.Dataset, j int, values, closes []float64) bool {
	var logs, steps, prices []float64
	near := 0
	for i, row := range d.Rows {
		if row == 0 || d.Symbol[row] != d.Symbol[row-1] {
			continue
		}
		if before := float64(d.Row(row - 1)[j]); values[i] > 0 && before > 0 {
			logs, steps = append(logs, math.Log(values[i])), append(steps, math.Abs(math.Log(values[i]/before)))
			if closes != nil {
				if prices = append(prices, math.Log(closes[row])); closes[row] < 3*values[i] && values[i] < 3*closes[row] {
					near++
				}
			}
		}
	}
	if len(logs) < 30 || len(logs) < d.Len()*4/5 {
		return false
	}
	// Von Neumann's ratio is 2 for noise, and seldom over 40/n for a random walk of n steps.
	restlessness := floats.Dot(steps, steps) / float64(len(steps)) / math.Pow(stats.SD(logs), 2)
	if closes != nil {
		return restlessness < 0.08 && near > len(logs)*9/10 && stats.Correlation(logs, prices) > 0.5
	}
	bars := float64(d.Bar[d.Rows[d.Len()-1]] - d.Bar[d.Rows[0]] + 1)
	return restlessness < min(max(0.005, 40/bars), 0.08) && median(logs) > math.Log(2) && median(steps) < 0.025
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func duplicates(names []string, columns [][]float64) result.Diagnosis {
	const alike = 0.999
	d := result.Diagnosis{Code: result.Duplicates, Advice: "Keep one of each, or use their differences."}
	copied, copies := make([]bool, len(names)), make([][]string, len(names))
	for _, pair := range correlated(columns, alike) {
		if first, second := pair[0], pair[1]; !copied[first] && !copied[second] {
			copied[second], copies[first], d.Inputs = true, append(copies[first], names[second]), append(d.Inputs, names[second])
		}
	}
	var groups []string
	for j, same := range copies {
		if same != nil {
			groups = append(groups, names[j]+" with "+phrase.First(same, named))
		}
	}
	if groups == nil {
		return result.Diagnosis{}
	}
	d.Finding = fmt.Sprintf("Some inputs repeat others, with a correlation beyond %g: %s.", alike, phrase.FirstJoined(groups, named, "; "))
	return d
}

// correlated returns, in order, the pairs of columns whose correlation is above the limit in size.
func correlated(columns [][]float64, limit float64) (pairs [][2]int) {
	units := make([][]float64, len(columns))
	for j, column := range columns {
		if floats.Min(column) < floats.Max(column) {
			units[j] = slices.Clone(column)
			floats.AddConst(-stats.Mean(column), units[j])
			floats.Scale(1/floats.Norm(units[j], 2), units[j])
		}
	}
	for a := range units {
		for b := a + 1; b < len(units) && units[a] != nil; b++ {
			if units[b] != nil && math.Abs(floats.Dot(units[a], units[b])) > limit {
				pairs = append(pairs, [2]int{a, b})
			}
		}
	}
	return pairs
}
