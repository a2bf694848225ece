// Package gpu finds graphics cards and runs kernels.cl on them. The OpenCL and
// CUDA drivers are loaded at run time, so a machine may have neither. The nogpu
// build tag leaves both out, which on Linux makes the program fully static.
package gpu

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"

	"github.com/assay/assay/internal/setting"
)

// Card is a device as one driver sees it. A card with two drivers is found twice.
type Card struct {
	Number int    `json:"number"` // its place in [Cards], from 1
	Name   string `json:"name"`
	Driver string `json:"driver"` // cuda or opencl
	Memory int    `json:"memory_bytes"`
	// Emulated says that it is the processor, behind an OpenCL driver.
	Emulated   bool `json:"emulated"`
	integrated bool // its memory is the processor's

	LargestBuffer int `json:"-"` // in bytes
	LocalMemory   int `json:"-"` // bytes that a work-group may have

	// NewQueue starts the driver on first use. The queue must be closed.
	NewQueue func() (Queue, error) `json:"-"`
}

func (c Card) String() string { return fmt.Sprintf("%s (%s)", c.Name, c.Driver) }

// Queue does its work in the order given, for one goroutine at a time. An error
// may belong to earlier work. Sizes and places are in bytes.
type Queue interface {
	// Alloc returns a buffer of zeros.
	Alloc(size int) (Buffer, error)
	// Free waits for the work in hand.
	Free(Buffer)
	// Write and Read wait for the work in hand, and for themselves.
	Write(dst Buffer, at int, src []byte) error
	Read(dst []byte, src Buffer, at int) error
	Launch(*Launch) error
	Close()
}

// Buffer is memory on a card. The zero value is none.
type Buffer uintptr

// ErrMemory is wrapped by the error of work for which the card has no room.
var ErrMemory = errors.New("the card is out of memory")

// Cards returns the cards, best first, and why each driver that gave none did not.
func Cards() (cards []Card, absent []error) {
	cards, absent = found()
	return slices.Clone(cards), absent
}

var found = sync.OnceValues(func() (cards []Card, absent []error) {
	for _, list := range drivers {
		more, err := list()
		if cards = append(cards, more...); err != nil {
			absent = append(absent, err)
		}
	}
	slices.SortStableFunc(cards, func(a, b Card) int { return b.merit() - a.merit() })
	for i := range cards {
		cards[i].Number = i + 1
	}
	return cards, absent
})

// merit puts CUDA before OpenCL, which would give the same cards again, and
// then takes the most memory of its own as the sign of the strongest card.
func (c Card) merit() int {
	switch {
	case c.Emulated:
		return 0
	case c.integrated:
		return 1
	case c.Driver == "cuda":
		return 1<<30 + c.Memory>>20
	default:
		return c.Memory >> 20
	}
}

// ChoiceVariable names the environment variable that picks a card by its number.
const ChoiceVariable = "ASSAY_GPU"

// ErrNone is wrapped by the error of [Chosen] on a machine with no card.
var ErrNone = errors.New("no GPU was found")

// Chosen returns the best card, or the one that ASSAY_GPU picks.
func Chosen() (Card, error) {
	cards, absent := Cards()
	if len(cards) == 0 {
		return Card{}, errors.Join(append([]error{ErrNone}, absent...)...)
	}
	choice := os.Getenv(ChoiceVariable)
	if choice == "" {
		return cards[0], nil
	}
	number, err := strconv.Atoi(choice)
	if err != nil || number < 1 || number > len(cards) {
		return Card{}, setting.Errorf(ChoiceVariable, "%q is not the number of a card, from 1 to %d; see `assay devices`", choice, len(cards))
	}
	return cards[number-1], nil
}
