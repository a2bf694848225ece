package gpu

import "structs"

// Op numbers an operation of kernels.cl, which says what each makes of a command's fields.
type Op int32

// The operations.
const (
	Write Op = iota
	Read
	Gather
	Embed
	EmbedT
	Product
	ProductDerive
	Dots
	SumSplits
	Each
	MulAdd
	Activate
	Derive
	Dropout
	Jitter
	Softmax
	Huber
	CrossEntropy
	Clip
	Adam
	SGD
)

// EmbedBuckets is the number of threads that share one column of the vectors in [EmbedT].
const EmbedBuckets = 64

// Command is one operation on a tape.
type Command struct {
	_                           structs.HostLayout
	Op                          Op
	Rows, Cols, Depth, Mode, At int32
	Key                         uint32
	X, Y                        float32
	Views                       [5]View
}

// View places a matrix in a fit's slab, in cells. At is negative if there is no matrix.
type View struct{ At, RowStep, ColStep int32 }

// Fit is one of the fits that a launch advances.
type Fit struct {
	_      structs.HostLayout
	Number int32 // of its slab
	Key    uint32
	Gain   float32
}

// Launch plays a stretch of a tape.
type Launch struct {
	Slabs, Scratch, Payload, Tape, Fits, Table, Index Buffer

	From, To                int32
	Groups                  int32 // for each fit
	ByColumn                int32 // 1 if each group has its own columns, and 0 if all share one command
	SlabCells, ScratchCells int32

	FitCount int
	// Resident keeps the slab in local memory. Groups must then be 1.
	Resident bool
}

// Threads is the size of a work-group. A resident fit is small, and has half as many.
const Threads = 128
