package tree

import "slices"

// A grower grows trees on the rows of one table.
type grower struct {
	splitter
	workers  *crew
	shards   []*shard
	rowShare float64

	pairs  []pair  // the input: one for each row that may be learned from
	leafOf []uint8 // an output: where each row fell in the last tree

	leaves []leaf // as many as a tree may have
	route  route
}

// A leaf is one of a growing tree.
type leaf struct {
	histogram histogram
	total     pair
	best      candidate
	link      *int32 // where its parent names it; nil for the root
}

// newGrower learns from the first rows of t. Those to watch follow them.
func newGrower(t *table, learn, watch span, leaves int, rowShare float64, workers *crew) *grower {
	g := &grower{
		splitter: splitter{table: t, allowed: make([]bool, len(t.features))}, workers: workers, rowShare: rowShare,
		pairs: make([]pair, learn.to), leafOf: make([]uint8, watch.to), leaves: make([]leaf, leaves),
	}
	for i := range workers.size {
		g.shards = append(g.shards, newShard(t, learn.part(i, workers.size), watch.part(i, workers.size), leaves))
	}
	return g
}

// grow returns the splits of the next tree. It has one leaf more than splits.
func (g *grower) grow(key uint64) []Split {
	root := &g.leaves[0]
	g.measure(root, 0, func(s *shard) { s.sample(g.rowShare, key) })
	root.total, root.link = 0, nil
	for _, bin := range root.histogram[:g.table.bins] {
		root.total += bin[0]
	}
	root.best = g.best(root.histogram, root.total)

	splits := make([]Split, 0, len(g.leaves)-1) // links point into it, so it must not move
	for len(splits) < cap(splits) {
		chosen := 0
		for i := range len(splits) + 1 {
			if g.leaves[i].best.gain > g.leaves[chosen].best.gain {
				chosen = i
			}
		}
		if g.leaves[chosen].best.gain == 0 {
			break
		}
		splits = g.divide(splits, chosen)
	}
	g.workers.Do(len(g.shards), func(i int) {
		g.shards[i].sampled.mark(g.leafOf, len(splits)+1)
		g.shards[i].bystander.mark(g.leafOf, len(splits)+1)
	})
	return slices.Clip(splits)
}

// divide splits a leaf, which keeps its number for the left side.
func (g *grower) divide(splits []Split, index int) []Split {
	added := len(splits) + 1
	left, right := &g.leaves[index], &g.leaves[added]
	split, sum := g.settle(left.histogram, left.total, left.best, &g.route)
	if left.link != nil {
		*left.link = int32(len(splits))
	}
	split.Next = [2]int32{^int32(index), ^int32(added)}
	splits = append(splits, split)
	next := &splits[len(splits)-1].Next
	left.link, right.link = &next[0], &next[1]
	left.total, right.total = sum, left.total-sum

	column := g.table.byColumn[split.Feature]
	move := func(s *shard) {
		s.sampled.split(index, added, column, &g.route, s.spare)
		s.bystander.split(index, added, column, &g.route, s.spare)
	}
	if added == len(g.leaves)-1 { // the tree is full, and needs no more histograms
		g.workers.Do(len(g.shards), func(i int) { move(g.shards[i]) })
		return splits
	}
	light, heavy, number := right, left, added
	if hessianOf(left.total) < hessianOf(right.total) {
		light, heavy, number = left, right, index
		left.histogram, right.histogram = right.histogram, left.histogram
	}
	g.measure(light, number, move)
	heavy.histogram.subtract(light.histogram)
	left.best, right.best = g.best(left.histogram, left.total), g.best(right.histogram, right.total)
	return splits
}

// measure sums the histogram of a leaf, once each shard has arranged its rows.
func (g *grower) measure(l *leaf, number int, arrange func(*shard)) {
	if l.histogram == nil {
		l.histogram = g.table.newHistogram()
	}
	g.workers.Do(len(g.shards), func(i int) {
		s := g.shards[i]
		arrange(s)
		s.sum(s.partial, s.sampled.of(number), g.pairs)
	})
	l.histogram, g.shards[0].partial = g.shards[0].partial, l.histogram
	for _, s := range g.shards[1:] {
		l.histogram.add(s.partial)
	}
}
