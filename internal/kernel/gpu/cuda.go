//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package gpu

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"
)

// These are kernels.cl as NVRTC compiled it, so that users need only the driver.
// After changing it, run this package's tests with -update.
var (
	//go:embed kernels.ptx
	spreadPTX string
	//go:embed resident.ptx
	residentPTX string
)

// cu is the part of the CUDA driver's API that is used. Handles and sizes are uintptr.
var cu struct {
	init              func(flags uint32) cuStatus
	getErrorString    func(status cuStatus, text **byte) cuStatus
	deviceGetCount    func(count *int32) cuStatus
	deviceGet         func(device *int32, ordinal int32) cuStatus
	deviceGetName     func(name *byte, room, device int32) cuStatus
	deviceTotalMem    func(size *uintptr, device int32) cuStatus
	primaryCtxRetain  func(context *uintptr, device int32) cuStatus
	ctxSetCurrent     func(context uintptr) cuStatus
	moduleLoadData    func(module *uintptr, image string) cuStatus
	moduleGetFunction func(function *uintptr, module uintptr, name string) cuStatus
	streamCreate      func(stream *uintptr, flags uint32) cuStatus
	memAlloc          func(b *Buffer, size uintptr) cuStatus
	memFree           func(b Buffer) cuStatus
	memset            func(b Buffer, value uint8, size, stream uintptr) cuStatus
	copyToDevice      func(dst Buffer, src *byte, size, stream uintptr) cuStatus
	copyToHost        func(dst *byte, src Buffer, size, stream uintptr) cuStatus
	launchKernel      func(function uintptr, gridX, gridY, gridZ, blockX, blockY, blockZ, shared uint32,
		stream uintptr, arguments, extra *unsafe.Pointer) cuStatus

	streamSynchronize, streamDestroy func(stream uintptr) cuStatus
}

type cuStatus int32

func (s cuStatus) err(doing string) error {
	const outOfMemory = 2
	switch s {
	case 0:
		return nil
	case outOfMemory:
		return fmt.Errorf("%w (CUDA error %d while %s)", ErrMemory, s, doing)
	}
	var text *byte
	var meaning []byte
	for cu.getErrorString(s, &text); text != nil && *text != 0; text = (*byte)(unsafe.Add(unsafe.Pointer(text), 1)) {
		meaning = append(meaning, *text)
	}
	return fmt.Errorf("CUDA error %d while %s: %s", s, doing, meaning)
}

func cudaCards() (cards []Card, err error) {
	// The header gives the plain names of some of these to their second versions.
	err = load(map[string]string{"linux": "libcuda.so.1", "windows": "nvcuda.dll"}, map[string]any{
		"cuInit": &cu.init, "cuGetErrorString": &cu.getErrorString, "cuDeviceGetCount": &cu.deviceGetCount,
		"cuDeviceGet": &cu.deviceGet, "cuDeviceGetName": &cu.deviceGetName, "cuDeviceTotalMem_v2": &cu.deviceTotalMem,
		"cuDevicePrimaryCtxRetain": &cu.primaryCtxRetain, "cuCtxSetCurrent": &cu.ctxSetCurrent,
		"cuModuleLoadData": &cu.moduleLoadData, "cuModuleGetFunction": &cu.moduleGetFunction, "cuLaunchKernel": &cu.launchKernel,
		"cuStreamCreate": &cu.streamCreate, "cuStreamSynchronize": &cu.streamSynchronize, "cuStreamDestroy_v2": &cu.streamDestroy,
		"cuMemAlloc_v2": &cu.memAlloc, "cuMemFree_v2": &cu.memFree, "cuMemsetD8Async": &cu.memset,
		"cuMemcpyHtoDAsync_v2": &cu.copyToDevice, "cuMemcpyDtoHAsync_v2": &cu.copyToHost,
	})
	if err != nil {
		return nil, fmt.Errorf("CUDA: %w", err)
	}
	var count int32
	if err := cmp.Or(cu.init(0), cu.deviceGetCount(&count)).err("looking for cards"); err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, errors.New("CUDA: the driver offers no card")
	}
	for ordinal := range count {
		card, err := cudaCard(ordinal)
		if err != nil {
			return cards, err
		}
		cards = append(cards, card)
	}
	return cards, nil
}

type cuDevice struct {
	id                        int32
	context, spread, resident uintptr
}

func cudaCard(ordinal int32) (Card, error) {
	const sharedMemory = 48 << 10 // what a block may have on every card, unasked
	d, name, memory := &cuDevice{}, make([]byte, 256), uintptr(0)
	if err := cu.deviceGet(&d.id, ordinal).err("looking for cards"); err != nil {
		return Card{}, err
	}
	status := cmp.Or(cu.deviceGetName(&name[0], int32(len(name)), d.id), cu.deviceTotalMem(&memory, d.id))
	start := sync.OnceValue(d.start)
	return Card{
		Name: cString(name), Driver: "cuda", Memory: int(memory), LargestBuffer: int(memory), LocalMemory: sharedMemory,
		NewQueue: func() (Queue, error) {
			const nonBlocking = 1
			if err := start(); err != nil {
				return nil, err
			}
			q := &cuQueue{cuDevice: d}
			return q, d.do("making a queue", func() cuStatus { return cu.streamCreate(&q.stream, nonBlocking) })
		},
	}, status.err("looking for cards")
}

func (d *cuDevice) start() error {
	if err := cu.primaryCtxRetain(&d.context, d.id).err("starting"); err != nil {
		return err
	}
	load := func(function *uintptr, ptx string) error {
		return d.do("loading the kernels, which need a card from 2016 on and driver 535 or later", func() cuStatus {
			var module uintptr
			if status := cu.moduleLoadData(&module, ptx); status != 0 {
				return status
			}
			return cu.moduleGetFunction(function, module, "run")
		})
	}
	return cmp.Or(load(&d.spread, spreadPTX), load(&d.resident, residentPTX))
}

// do makes calls in the card's context, which belongs to a thread and not to a goroutine.
func (d *cuDevice) do(doing string, calls func() cuStatus) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if status := cu.ctxSetCurrent(d.context); status != 0 {
		return status.err(doing)
	}
	return calls().err(doing)
}

type cuQueue struct {
	*cuDevice
	stream uintptr

	// A launch's arguments, and the pointers to them that the driver takes.
	buffers   [7]Buffer
	numbers   [6]int32
	arguments [7 + 6]unsafe.Pointer
}

func (q *cuQueue) Alloc(size int) (b Buffer, err error) {
	err = q.do("allocating", func() cuStatus {
		if status := cu.memAlloc(&b, uintptr(size)); status != 0 {
			return status
		}
		return cu.memset(b, 0, uintptr(size), q.stream)
	})
	return b, err
}

func (q *cuQueue) Free(b Buffer) {
	_ = q.do("freeing", func() cuStatus { return cmp.Or(cu.streamSynchronize(q.stream), cu.memFree(b)) }) // the next call fails too
}

func (q *cuQueue) Write(dst Buffer, at int, src []byte) error {
	defer runtime.KeepAlive(src)
	return q.do("writing", func() cuStatus {
		return cmp.Or(cu.copyToDevice(dst+Buffer(at), &src[0], uintptr(len(src)), q.stream), cu.streamSynchronize(q.stream))
	})
}

func (q *cuQueue) Read(dst []byte, src Buffer, at int) error {
	defer runtime.KeepAlive(dst)
	return q.do("reading", func() cuStatus {
		return cmp.Or(cu.copyToHost(&dst[0], src+Buffer(at), uintptr(len(dst)), q.stream), cu.streamSynchronize(q.stream))
	})
}

func (q *cuQueue) Launch(l *Launch) error {
	q.buffers, q.numbers = l.buffers(), l.numbers()
	for i := range q.buffers {
		q.arguments[i] = unsafe.Pointer(&q.buffers[i])
	}
	for i := range q.numbers {
		q.arguments[len(q.buffers)+i] = unsafe.Pointer(&q.numbers[i])
	}
	function, shared := q.spread, uint32(0)
	if l.Resident {
		function, shared = q.resident, 4*uint32(l.SlabCells)
	}
	return q.do("launching", func() cuStatus {
		return cu.launchKernel(function, uint32(l.Groups)*uint32(l.FitCount), 1, 1, uint32(l.threads()), 1, 1, shared, q.stream, &q.arguments[0], nil)
	})
}

func (q *cuQueue) Close() {
	_ = q.do("closing", func() cuStatus { return cu.streamDestroy(q.stream) }) // nothing is left to lose
}
