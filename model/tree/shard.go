package tree

// A shard is one thread's share of the rows while a tree grows.
type shard struct {
	learn, watch span // of the table's rows

	sampled   partition // the rows that this tree learns from
	bystander partition // the rest, which only need to find their leaves
	spare     []int32

	accumulator
	partial histogram // where its sums wait to be added to the first shard's
}

// A span is a half-open range.
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

// part returns the ith of n nearly equal parts.
func (s span) part(i, n int) span { return span{s.from + s.len()*i/n, s.from + s.len()*(i+1)/n} }

func newShard(t *table, learn, watch span, leaves int) *shard {
	n := learn.len() + watch.len()
	return &shard{
		learn: learn, watch: watch, spare: make([]int32, n),
		sampled:     partition{make([]int32, learn.len()), make([]span, leaves)},
		bystander:   partition{make([]int32, n), make([]span, leaves)},
		accumulator: newAccumulator(t),
		partial:     t.newHistogram(),
	}
}

// sample starts a tree, with every row in leaf 0 and about that share of
// those to learn from chosen by the key.
func (s *shard) sample(share float64, key uint64) {
	in, out, kept, passed := s.sampled.rows, s.bystander.rows, 0, 0
	if share < 1 {
		limit := uint64(share * (1 << 63))
		for row := s.learn.from; row < s.learn.to; row++ {
			in[kept], out[passed] = int32(row), int32(row)
			keep := int((hash(key+uint64(row))>>1 - limit) >> 63)
			kept, passed = kept+keep, passed+1-keep
		}
	} else {
		kept = list(in, s.learn)
	}
	passed += list(out[passed:], s.watch)
	s.sampled.leaves[0], s.bystander.leaves[0] = span{0, kept}, span{0, passed}
}

// list writes a span's numbers to the start of dst, and returns how many.
func list(dst []int32, s span) int {
	for i := range dst[:s.len()] {
		dst[i] = int32(s.from + i)
	}
	return s.len()
}

// A partition keeps each leaf's rows together and in ascending order.
type partition struct {
	rows   []int32
	leaves []span
}

func (p partition) of(leaf int) []int32 { return p.rows[p.leaves[leaf].from:p.leaves[leaf].to] }

// split moves those of a leaf's rows that go right to a new leaf. It writes
// each row to both sides, which costs less than guessing the side wrongly.
func (p partition) split(leaf, right int, column []uint8, r *route, spare []int32) {
	rows, lefts := p.of(leaf), 0
	for i, row := range rows {
		rows[lefts], spare[i-lefts] = row, row
		lefts += int(r[column[row]])
	}
	copy(rows[lefts:], spare)
	whole := p.leaves[leaf]
	p.leaves[leaf], p.leaves[right] = span{whole.from, whole.from + lefts}, span{whole.from + lefts, whole.to}
}

// mark notes which of that many leaves each row is in.
func (p partition) mark(leafOf []uint8, leaves int) {
	for leaf := range leaves {
		for _, row := range p.of(leaf) {
			leafOf[row] = uint8(leaf)
		}
	}
}
