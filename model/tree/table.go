package tree

import "github.com/assay/assay/model"

// sampleRows is about how many rows are enough to place the bins by.
const sampleRows = 1 << 15

// A table is a view's features as bins. Its rows count from 0, in the view's order.
type table struct {
	features []feature
	groups   int
	bins     int // the most that any feature has, missingBin included

	// Histograms read whole rows and splits read one column, so both are kept.
	byRow    []uint64 // a word for each group, with its first feature in the lowest byte
	byColumn [][]uint8
}

func newTable(d model.Dataset, bins int, workers *crew) *table {
	n := len(d.Features)
	t := &table{features: make([]feature, n), groups: (n + groupSize - 1) / groupSize}
	sample := d.View(sampleOf(d.Rows))
	workers.Do(t.groups, func(g int) { t.placeBins(sample, g, bins) })
	for j := range t.features {
		t.bins = max(t.bins, len(t.features[j].edges)+1, 2)
		t.byColumn = append(t.byColumn, make([]uint8, d.Len()))
	}
	t.byRow = make([]uint64, d.Len()*t.groups)
	workers.blocks(0, d.Len(), func(from, to int) { t.fill(d, from, to) })
	return t
}

// sampleOf picks a row at random from each stretch, since a fixed stride would
// see only some symbols of a panel.
func sampleOf(rows []int32) []int32 {
	stride := len(rows) / sampleRows
	if stride < 2 {
		return rows
	}
	sample := make([]int32, len(rows)/stride)
	for i := range sample {
		sample[i] = rows[i*stride+int(hash(uint64(i))%uint64(stride))]
	}
	return sample
}

// placeBins makes the features of one group.
func (t *table) placeBins(sample model.Dataset, group, bins int) {
	keys, spare := make([]uint32, sample.Len()), make([]uint32, sample.Len())
	for j := group * groupSize; j < min((group+1)*groupSize, len(t.features)); j++ {
		keys = keys[:0]
		for _, row := range sample.Rows {
			if x := sample.Matrix[int(row)*len(t.features)+j]; !isMissing(x) {
				keys = append(keys, keyOf(x))
			}
		}
		sortKeys(keys, spare)
		t.features[j] = newFeature(keys, bins, j < len(sample.Categorical) && sample.Categorical[j])
	}
}

// fill bins some rows, a few at a time so that each column finds them cached.
func (t *table) fill(d model.Dataset, from, to int) {
	const step = 128
	for ; from < to; from += step {
		rows := d.Rows[from:min(from+step, to)]
		for j := range t.features {
			f, column, byRow := &t.features[j], t.byColumn[j][from:], t.byRow[from*t.groups+j/groupSize:]
			for i, row := range rows {
				bin := f.bin(d.Matrix[int(row)*len(t.features)+j])
				column[i] = bin
				byRow[i*t.groups] |= uint64(bin) << (uint(j) % groupSize * 8)
			}
		}
	}
}

// hash is SplitMix64's output for the given step. Unlike a generator's, it
// does not depend on the order in which threads ask.
func hash(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
