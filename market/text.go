package market

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
)

// Item is something that was written, such as a headline or a filing: its
// words, or the vector that a language model made of them. Like the user's own
// columns, it stays as it is on a surrogate.
type Item struct {
	Time   Time      `json:"time"`             // of the first bar by whose close it was known
	Symbol string    `json:"symbol,omitempty"` // empty if it is about all of them
	Words  string    `json:"words,omitempty"`
	Vector []float32 `json:"vector,omitempty"`
}

// Text is items in order of time.
type Text []Item

// Between returns the items of the bars from first to last, nil if there are none.
func (t Text) Between(first, last Time) Text {
	t = t[:sort.Search(len(t), func(i int) bool { return t[i].Time > last })]
	if t = t[sort.Search(len(t), func(i int) bool { return t[i].Time >= first }):]; len(t) == 0 {
		return nil
	}
	return slices.Clip(t)
}

// HasWords reports whether any item has words.
func (t Text) HasWords() bool {
	return slices.ContainsFunc(t, func(item Item) bool { return item.Words != "" })
}

// Dimensions returns the length of the vectors, or 0 if there are none.
func (t Text) Dimensions() int {
	for _, item := range t {
		if item.Vector != nil {
			return len(item.Vector)
		}
	}
	return 0
}

// within returns the items that f's dates and symbols reach.
func (t Text) within(f *Frame) Text {
	if t == nil || len(f.Times) == 0 {
		return nil
	}
	kept := map[string]bool{"": true}
	for _, symbol := range f.Symbols {
		kept[symbol] = true
	}
	gone := func(item Item) bool { return !kept[item.Symbol] }
	if t = t.Between(f.Times[0], f.Times[len(f.Times)-1]); slices.ContainsFunc(t, gone) {
		t = slices.DeleteFunc(slices.Clone(t), gone)
	}
	return t.Between(f.Times[0], f.Times[len(f.Times)-1])
}

// hash writes nothing for no text.
func (t Text) hash(h io.Writer) {
	for _, item := range t {
		_, _ = fmt.Fprintf(h, "%d %q %q %d", item.Time, item.Symbol, item.Words, len(item.Vector))
		_ = binary.Write(h, binary.LittleEndian, item.Vector)
	}
}

func (t Text) validate() error {
	dimensions := t.Dimensions()
	for i, item := range t {
		switch {
		case i > 0 && item.Time < t[i-1].Time:
			return errors.New("the text is not in order of time")
		case item.Vector != nil && len(item.Vector) != dimensions:
			return fmt.Errorf("the text has vectors of %d numbers and of %d; make them all with one language model", dimensions, len(item.Vector))
		}
	}
	return nil
}
