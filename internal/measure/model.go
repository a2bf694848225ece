package measure

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/assay/assay/label"
	"github.com/assay/assay/model/net"
	"github.com/assay/assay/nn"
	"github.com/assay/assay/pipeline"
	"github.com/assay/assay/result"
	"github.com/assay/assay/stats"
)

var classNames = map[string][]string{
	label.Direction: {"sell", "hold", "buy"}, label.Barrier: {"stop", "neither", "target"},
	label.UpDown: {"down", "up"}, label.Meta: {"lost", "won"},
}

// Model describes the subject's fits from a probe of them, and the last one. It is nil if the probe is.
func Model(probe *pipeline.Probe, last *pipeline.SavedModel) *result.Model {
	if probe == nil {
		return nil
	}
	names := classNames[probe.Label]
	m := &result.Model{Importance: importance(probe, last.Horizon), Sampled: len(probe.Score)}
	if len(probe.Class) > 0 {
		m.Classes = classes(names, probe.Class, probe.Probability)
	}
	if networks, ok := last.Model.(*net.Model); ok {
		for _, c := range networks.Curves {
			unwatched := slices.Repeat([]result.Number{result.Undefined()}, len(c.Training)-len(c.Validation))
			m.Losses = append(m.Losses, result.Losses{
				Training: convert[result.Number](c.Training), Validation: append(unwatched, convert[result.Number](c.Validation)...), Kept: c.Kept,
			})
		}
	}
	m.Network = Network(last, names)
	return m
}

func convert[To ~float64](values []float32) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return converted
}

// standard returns values less their mean, over their standard deviation by 1/n; all 0 if they never vary.
func standard(values []float64) []float64 {
	n, mean := float64(len(values)), stats.Mean(values)
	sd, z := stats.SD(values)*math.Sqrt((n-1)/n), make([]float64, len(values))
	for i, v := range values {
		if sd > 0 {
			z[i] = (v - mean) / sd
		}
	}
	return z
}

func importance(p *pipeline.Probe, horizon int) (list []result.Importance) {
	scores, n := convert[float64](p.Score), float64(len(p.Score))
	spread := stats.SD(scores)
	if !(spread > 0) {
		return nil
	}
	before, outcomes := standard(scores), standard(convert[float64](p.Outcome))
	for _, name := range slices.Sorted(maps.Keys(p.Shuffled)) {
		shuffled := convert[float64](p.Shuffled[name])
		// Each bar's share of the IC that is lost: rows of one bar are not independent.
		var lost []float64
		moved := 0.0
		for i, after := range standard(shuffled) {
			if i == 0 || p.Bar[i] != p.Bar[i-1] {
				lost = append(lost, 0)
			}
			lost[len(lost)-1] += (before[i] - after) * outcomes[i] / n
			moved += (scores[i] - shuffled[i]) * (scores[i] - shuffled[i])
		}
		bars := float64(len(lost))
		total, noise := stats.Mean(lost)*bars, z975*stats.LongRunSD(lost, stats.NeweyWestLags(len(lost), horizon))*math.Sqrt(bars)
		if moved == 0 {
			noise = 0
		}
		list = append(list, result.Importance{
			Feature: name, Sway: result.Number(moved / (2 * (n - 1) * spread * spread)),
			ICLost: result.Estimate{Value: result.Number(total), Low: result.Number(total - noise), High: result.Number(total + noise)},
		})
	}
	slices.SortStableFunc(list, func(a, b result.Importance) int { return cmp.Compare(b.Sway, a.Sway) })
	return list
}

func classes(names []string, truth []uint8, chances []float32) *result.Classes {
	k := len(names)
	c, counts, right := &result.Classes{Names: names}, make([]int, k), 0
	for class := range k {
		c.Confusion = append(c.Confusion, make([]int, k))
		c.Calibration = append(c.Calibration, calibration(truth, uint8(class), func(row int) float32 { return chances[row*k+class] }))
	}
	for row, class := range truth {
		own := chances[row*k:][:k]
		called := max(slices.Index(own, slices.Max(own)), 0)
		c.Confusion[class][called]++
		if counts[class]++; called == int(class) {
			right++
		}
	}
	n := result.Number(len(truth))
	c.Accuracy, c.Majority = result.Number(right)/n, result.Number(slices.Max(counts))/n
	return c
}

// calibration cuts the rows into bins of about equal size by their chance of a
// class. Chances that agree to three decimals stay together, so nothing is sorted.
func calibration(truth []uint8, class uint8, chance func(row int) float32) (bins []result.Bin) {
	const steps, mostBins, fewestRows = 1000, 8, 50
	var fine [steps + 1]result.Bin
	for row, actual := range truth {
		if p := chance(row); 0 <= p && p <= 1 {
			b := &fine[int(p*steps)]
			if b.Said, b.Rows = b.Said+result.Number(p), b.Rows+1; actual == class {
				b.Happened++
			}
		}
	}
	wanted, seen := min(max(len(truth)/fewestRows, 1), mostBins), 0
	var sum result.Bin
	for _, b := range fine {
		sum, seen = result.Bin{Said: sum.Said + b.Said, Happened: sum.Happened + b.Happened, Rows: sum.Rows + b.Rows}, seen+b.Rows
		if rows := result.Number(sum.Rows); rows > 0 && seen*wanted >= (len(bins)+1)*len(truth) {
			bins, sum = append(bins, result.Bin{Said: sum.Said / rows, Happened: sum.Happened / rows, Rows: sum.Rows}), result.Bin{}
		}
	}
	return bins
}

// Network is nil unless the model is a plain perceptron that a drawing can hold.
func Network(saved *pipeline.SavedModel, classes []string) *result.Network {
	const mostUnits, mostParams = 32, 1500
	m, ok := saved.Model.(*net.Model)
	if !ok || len(m.Weights) == 0 {
		return nil
	}
	layers, features := m.Layers(), saved.Features
	if cmp.Or(m.Spec.Kind, nn.MLP) != nn.MLP || len(layers) != len(m.Spec.Hidden)+1 || layers[0].Inputs != len(features) || m.Params() > mostParams {
		return nil
	}
	drawn, weights := &result.Network{Inputs: features, Outputs: classes}, m.Weights[0]
	if m.Spec.Classes == 0 {
		drawn.Outputs = []string{"forecast"}
	}
	for _, l := range layers {
		if max(l.Inputs, l.Units) > mostUnits {
			return nil
		}
		var units [][]result.Number
		for row := range slices.Chunk(weights[:l.Params], l.Params/l.Units) {
			units = append(units, convert[result.Number](row[:l.Inputs]))
		}
		drawn.Weights, weights = append(drawn.Weights, units), weights[l.Params:]
	}
	return drawn
}
