package tree

import "github.com/assay/assay/internal/parallel"

// blockRows is the unit in which rows are shared among threads.
const blockRows = 1 << 13

// A crew runs the many short parallel steps of one fit.
type crew struct {
	*parallel.Crew
	size int
}

// newCrew returns a crew of as many threads as the rows can keep busy. It must be closed.
func newCrew(threads, rows int) *crew {
	size := max(min(threads, rows/(2*blockRows)), 1)
	return &crew{parallel.NewCrew(size), size}
}

// blocks calls job for each block of a half-open range of rows.
func (c *crew) blocks(from, to int, job func(from, to int)) {
	c.Do(countBlocks(from, to), func(i int) { job(from+i*blockRows, min(from+(i+1)*blockRows, to)) })
}

// sums is blocks for a job with two results. It adds them up in an order that
// does not depend on the size of the crew.
func (c *crew) sums(from, to int, job func(from, to int) (a, b float64)) (a, b float64) {
	parts := make([][2]float64, countBlocks(from, to))
	c.blocks(from, to, func(first, last int) {
		part := &parts[(first-from)/blockRows]
		part[0], part[1] = job(first, last)
	})
	for _, part := range parts {
		a, b = a+part[0], b+part[1]
	}
	return a, b
}

func countBlocks(from, to int) int { return (to - from + blockRows - 1) / blockRows }
