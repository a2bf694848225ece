package kernel

import (
	"context"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/assay/assay/internal/kernel/gpu"
	"github.com/assay/assay/internal/memory"
	"github.com/assay/assay/internal/parallel"
)

// card is the device on a graphics card. This file has its memory: a slab for
// each fit, which holds all of that fit's matrices, and tables and indexes
// in buffers of their own.
type card struct {
	gpu.Card
	queue gpu.Queue
	fits  int
	going []gpu.Fit
	err   error

	sizes map[gpu.Buffer]int // of all that is allocated
	next  gpu.Launch         // the buffers and sizes that are on the card
	// The cells that each fit needs. The card catches up when the tape is played.
	slabCells, scratchCells int

	tape
}

// A home is the memory that a matrix and its views share.
type home struct {
	table gpu.Buffer // if it is not in the slabs
	// The last stretches of the tape that wrote it, and that read it across columns.
	written, shared int
}

// OnCard returns a device that advances so many fits together. It must be closed.
func OnCard(c gpu.Card, fits int) (Device, error) {
	queue, err := c.NewQueue()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c, err)
	}
	d := &card{Card: c, queue: queue, fits: fits, sizes: map[gpu.Buffer]int{}}
	d.SetFits(slices.Repeat([]Fit{{Gain: 1}}, fits))
	return d, nil
}

func (d *card) Name() string { return d.String() }

func (d *card) Fits() int { return d.fits }

func (d *card) Err() error { return d.err }

func (d *card) fail(err error) {
	if d.err == nil && err != nil {
		d.err = fmt.Errorf("%s: %w", d.Card, err)
	}
}

func (d *card) Close() {
	for b := range d.sizes {
		d.free(b)
	}
	d.queue.Close()
}

// alloc refuses what cannot fit, since some drivers would grant it and fail later.
func (d *card) alloc(size int) gpu.Buffer {
	total := size
	for _, held := range d.sizes {
		total += held
	}
	if size > d.LargestBuffer || total > d.Memory {
		d.fail(fmt.Errorf("%w: this needs %s, %s of it in one piece, and it has %s, at most %s in one piece", gpu.ErrMemory,
			memory.Format(float64(total)), memory.Format(float64(size)), memory.Format(float64(d.Memory)), memory.Format(float64(d.LargestBuffer))))
	}
	if d.err != nil {
		return 0
	}
	b, err := d.queue.Alloc(size)
	if d.fail(err); b != 0 {
		d.sizes[b] = size
	}
	return b
}

func (d *card) free(b gpu.Buffer) {
	if b != 0 {
		d.queue.Free(b)
		delete(d.sizes, b)
	}
}

// room replaces a buffer that is too small, losing what it held.
func (d *card) room(b *gpu.Buffer, size int) {
	if d.sizes[*b] < size {
		d.free(*b)
		*b = d.alloc(size)
	}
}

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// upload and download count their place in cells.
func (d *card) upload(dst gpu.Buffer, at int, src []byte) {
	if d.err == nil && len(src) > 0 {
		d.fail(d.queue.Write(dst, 4*at, src))
	}
}

func (d *card) download(dst []float32, src gpu.Buffer, at int) {
	if d.err == nil {
		d.fail(d.queue.Read(bytesOf(dst), src, 4*at))
	}
	if d.err != nil {
		for i := range dst {
			dst[i] = float32(math.NaN())
		}
	}
}

// count32 fails where a count of cells is beyond the kernels' integers.
func (d *card) count32(cells int) int32 {
	if cells > math.MaxInt32 {
		d.fail(fmt.Errorf("%w: %d cells are too many to count", gpu.ErrMemory, cells))
	}
	return int32(cells)
}

// growSlabs makes room for new matrices. A network has them all before its first step.
func (d *card) growSlabs() {
	const line = 32 // cells
	old, cells := int(d.next.SlabCells), (d.slabCells+line-1)/line*line
	if cells == old {
		return
	}
	held := make([]float32, d.fits*old)
	if old > 0 {
		d.download(held, d.next.Slabs, 0)
	}
	d.room(&d.next.Slabs, 4*d.fits*cells)
	for fit := range len(held) / max(old, 1) {
		d.upload(d.next.Slabs, fit*cells, bytesOf(held[fit*old:][:old]))
	}
	d.next.SlabCells = d.count32(cells)
}

func (d *card) SetFits(fits []Fit) {
	require(len(fits) == d.fits)
	going := make([]gpu.Fit, 0, len(fits))
	for i, f := range fits {
		if !f.Stopped {
			going = append(going, gpu.Fit{Number: int32(i), Key: f.Key, Gain: f.Gain})
		}
	}
	if require(len(going) > 0); !slices.Equal(going, d.going) {
		d.play()
		d.going = going
		d.room(&d.next.Fits, len(bytesOf(going[:len(fits)])))
		d.upload(d.next.Fits, 0, bytesOf(going))
	}
}

// New skews the rows by four cells, or else threads that read a row each would all queue at one bank of memory.
func (d *card) New(rows, cols int) *Matrix {
	require(rows > 0 && cols > 0 && cols%Lanes == 0)
	m := &Matrix{shape: Shape{d.fits, rows, cols}, rowStep: cols + 4, colStep: 1, widest: cols, home: &home{}, at: d.slabCells}
	d.slabCells += rows * m.rowStep
	return m
}

func (d *card) NewTable(rows, cols int) *Matrix {
	require(rows > 0 && cols > 0 && cols%Lanes == 0)
	return &Matrix{shape: Shape{1, rows, cols}, rowStep: cols, colStep: 1, widest: cols, home: &home{table: d.alloc(4 * rows * cols)}}
}

func (d *card) Write(dst *Matrix, values []float32) {
	size := dst.shape.Rows * dst.shape.Cols
	require((len(values) == size || len(values) == dst.shape.Fits*size) && dst.colStep == 1)
	if d.err != nil {
		return
	}
	if table := dst.home.table; table != 0 {
		require(dst.shape.Cols == dst.rowStep)
		d.play()
		d.upload(table, dst.at, bytesOf(values))
		return
	}
	c := gpu.Command{Op: gpu.Write, At: d.count32(len(d.payload))}
	if len(values) > size {
		c.Depth = int32(size)
	}
	d.payload = append(d.payload, values...)
	d.alone(c, size, dst)
}

func (d *card) Read(values []float32, src *Matrix) {
	size := src.shape.Rows * src.shape.Cols
	require(len(values) == d.fits*size && src.colStep == 1 && src.home.table == 0)
	d.playIfLong()
	at := len(d.payload)
	d.replyCells = len(values)
	d.alone(gpu.Command{Op: gpu.Read, At: d.count32(at), Depth: int32(size)}, size, src)
	d.play()
	d.download(values, d.next.Payload, at)
}

func (d *card) NewIndex(rows []int32) *Index {
	index := newIndex(rows, d.fits)
	index.buffer = d.alloc(4 * max(int(d.count32(len(rows)+index.length)), 1))
	d.upload(index.buffer, 0, bytesOf(rows))
	return index
}

func (d *card) Arrange(index *Index, order []int32) {
	if order == nil {
		index.orderAt = 0
		return
	}
	require(len(order) == index.length && int(highest(order)) < max(index.length, 1))
	d.playIfUses(index)
	index.orderAt = len(index.own)
	d.upload(index.buffer, index.orderAt, bytesOf(order))
}

// Shuffle works on the host's copy: the swaps come one after another, and a card is slow at that.
func (d *card) Shuffle(index *Index, keys []uint64) {
	require(len(keys) == d.fits)
	d.playIfUses(index)
	_ = parallel.For(context.Background(), 0, len(d.going), func(i int) error { // no job fails
		fit := int(d.going[i].Number)
		shuffle(index.own[fit*index.length:][:index.length], keys[fit])
		return nil
	})
	d.upload(index.buffer, 0, bytesOf(index.own))
}
