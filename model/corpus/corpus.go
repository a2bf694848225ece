// Package corpus lays a market's text out for learning: as passages of hashed
// terms and as vectors, with those that each cell may read. It knows no price
// and no label, so a market and all its surrogates share one.
package corpus

import (
	"sync"

	"github.com/assay/assay/market"
)

// Corpus is the text of one frame. The zero value has none. It is safe for concurrent use.
type Corpus struct {
	Passages, Vectors *Shelf // nil if there are none

	passages []Passage
	common   []Term
	vectors  [][]float32

	mutex      sync.Mutex
	reductions map[reductionKey]func() *Reduction
}

// New returns the corpus of f, or nil if it has no text.
func New(f *market.Frame) *Corpus {
	if len(f.Text) == 0 {
		return nil
	}
	c := new(Corpus)
	groups := map[string]int{"": 0}
	for s, symbol := range f.Symbols {
		groups[symbol] = s + 1
	}
	var (
		terms             lexicon
		passages          []Passage
		vectors           [][]float32
		written, embedded []place
	)
	for _, item := range f.Text {
		group, known := groups[item.Symbol]
		if !known {
			continue
		}
		at := place{group, int32(f.BarFrom(item.Time))}
		for _, p := range terms.cut(item.Words) {
			passages, written = append(passages, p), append(written, at)
		}
		if item.Vector != nil {
			vectors, embedded = append(vectors, item.Vector), append(embedded, at)
		}
	}
	c.common = terms.number(passages)
	c.Passages, c.passages = shelve(f, written, passages)
	c.Vectors, c.vectors = shelve(f, embedded, vectors)
	return c
}

// Passage returns an entry of [Corpus.Passages].
func (c *Corpus) Passage(entry int32) Passage { return c.passages[entry] }

// Common lists the terms that enough passages have for anything to be learned of them.
func (c *Corpus) Common() []Term { return c.common }

// Vector returns an entry of [Corpus.Vectors].
func (c *Corpus) Vector(entry int32) []float32 { return c.vectors[entry] }
