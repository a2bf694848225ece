package kernel

import (
	"math"
	"math/bits"
	"slices"

	"github.com/assay/assay/internal/kernel/gpu"
)

// Index is a list of row numbers for each fit, which only its device can reach.
type Index struct {
	own    []int32 // the lists, end to end
	length int     // of each
	need   int     // the fewest rows of a table that has them all

	rows, arranged []int32 // on a CPU: the list as Gather meets it, and room for it in another order
	shuffled       bool

	buffer  gpu.Buffer // on a card: the lists, and then an order
	orderAt int        // where that starts, if it applies
}

func newIndex(rows []int32, fits int) *Index {
	need := int(highest(rows)) + 1
	require(need <= math.MaxInt32 && len(rows)%fits == 0)
	own := slices.Clone(rows)
	return &Index{own: own, rows: own, length: len(rows) / fits, need: need}
}

// highest takes the rows as unsigned, so that a negative one is above all others.
func highest(rows []int32) (top uint32) {
	for _, r := range rows {
		top = max(top, uint32(r))
	}
	return top
}

// shuffle is Fisher and Yates's. It would otherwise cost as much as a small
// network's step, so its generator (wyrand) is inline, and each word serves two draws.
func shuffle(rows []int32, key uint64) {
	for n := uint64(len(rows)); n > 1; n -= 2 {
		key += 0xa0761d6478bd642f
		high, low := bits.Mul64(key, key^0xe7037ed1a0b428db)
		i, rest := bits.Mul64(high^low, n)
		j, _ := bits.Mul64(rest, n-1)
		rows[i], rows[n-1] = rows[n-1], rows[i]
		rows[j], rows[n-2] = rows[n-2], rows[j]
	}
}
