package tree

const (
	// chunkRows is how many rows are gathered at a time. They are summed one group
	// of features after another, so that the bins in use stay in the nearest cache.
	chunkRows = 1024
	// burstRows is how many rows of a group are summed between requests for the
	// next chunk, so that memory and processor work at the same time.
	burstRows = 64
	// cachedBytes is the size of a table that gains nothing from such requests.
	cachedBytes = 1 << 19
)

// An accumulator makes histograms, on one goroutine.
type accumulator struct {
	table *table
	pairs [chunkRows]pair
	bins  [][chunkRows]uint64 // by group
}

func newAccumulator(t *table) accumulator {
	return accumulator{table: t, bins: make([][chunkRows]uint64, t.groups)}
}

// sum sets h to the histogram of some rows, given the pair of each row of the table.
func (a *accumulator) sum(h histogram, rows []int32, pairs []pair) {
	clear(h)
	t, burst := a.table, chunkRows
	ahead := simd.usable && len(t.byRow)*groupSize > cachedBytes
	if ahead {
		burst = burstRows
	}
	for len(rows) > 0 {
		n := min(len(rows), chunkRows)
		a.gather(rows[:n], pairs)
		rows = rows[n:]
		next := rows[:min(len(rows), chunkRows)]
		for g := range t.groups {
			for from := 0; from < n; from += burst {
				if ahead {
					next = a.prefetch(next, pairs)
				}
				to := min(from+burst, n)
				sumGroup(h.group(t, g), a.bins[g][from:to], a.pairs[from:to], len(t.features)-g*groupSize)
			}
		}
	}
}

// prefetch asks for one burst's share of the rows, and returns the rest.
func (a *accumulator) prefetch(rows []int32, pairs []pair) []int32 {
	t := a.table
	n := min((burstRows+t.groups-1)/t.groups, len(rows))
	if n > 0 {
		simd.prefetch(&rows[0], n, &t.byRow[0], &t.byRow[t.groups-1], t.groups*groupSize, &pairs[0])
	}
	return rows[n:]
}

// gather copies a few rows at a time, whose first group brings the others into the nearest cache.
func (a *accumulator) gather(rows []int32, pairs []pair) {
	pick(a.pairs[:], pairs, rows, 1)
	for from := 0; from < len(rows); from += burstRows {
		for g := range a.bins {
			pick(a.bins[g][from:], a.table.byRow[g:], rows[from:min(from+burstRows, len(rows))], len(a.bins))
		}
	}
}

// pick is kept out of line so that its loop has the registers to itself.
//
//go:noinline
func pick[T pair | uint64](dst, src []T, rows []int32, stride int) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[int(row)*stride]
	}
}

// sumGroup adds rows to the histograms of a group's first few features.
func sumGroup(h *[256][groupSize]pair, bins []uint64, pairs []pair, features int) {
	_, pairs = h[0], pairs[:len(bins)]
	if features < groupSize {
		for f := range uint(features) {
			for i, p := range pairs {
				h[uint8(bins[i]>>(f%groupSize*8))][f%groupSize] += p
			}
		}
		return
	}
	for i, p := range pairs {
		b := bins[i]
		h[uint8(b)][0] += p
		h[uint8(b>>8)][1] += p
		h[uint8(b>>16)][2] += p
		h[uint8(b>>24)][3] += p
		h[uint8(b>>32)][4] += p
		h[uint8(b>>40)][5] += p
		h[uint8(b>>48)][6] += p
		h[b>>56][7] += p
	}
}
