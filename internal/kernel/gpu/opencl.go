//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package gpu

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unsafe"
)

//go:embed kernels.cl
var source string

// cl is the part of OpenCL 1.2 that is used. Handles and sizes are uintptr.
var cl struct {
	getPlatformIDs      func(room uint32, platforms *uintptr, count *uint32) clStatus
	getDeviceIDs        func(platform uintptr, kinds uint64, room uint32, devices *uintptr, count *uint32) clStatus
	getDeviceInfo       func(device uintptr, what uint32, room uintptr, value unsafe.Pointer, size *uintptr) clStatus
	createContext       func(properties *uintptr, count uint32, devices *uintptr, notify, data uintptr, status *clStatus) uintptr
	createProgram       func(context uintptr, count uint32, texts **byte, lengths *uintptr, status *clStatus) uintptr
	buildProgram        func(program uintptr, count uint32, devices *uintptr, options string, notify, data uintptr) clStatus
	getProgramBuildInfo func(program, device uintptr, what uint32, room uintptr, value *byte, size *uintptr) clStatus
	createKernel        func(program uintptr, name string, status *clStatus) uintptr
	createQueue         func(context, device uintptr, properties uint64, status *clStatus) uintptr
	createBuffer        func(context uintptr, flags uint64, size, host uintptr, status *clStatus) Buffer
	fillBuffer          func(queue uintptr, b Buffer, pattern *uint32, patternSize, at, size, waits, waitList, event uintptr) clStatus
	write, read         func(queue uintptr, b Buffer, blocking uint32, at, size uintptr, host *byte, waits, waitList, event uintptr) clStatus
	setKernelArg        func(kernel uintptr, index uint32, size uintptr, value unsafe.Pointer) clStatus
	getWorkGroupInfo    func(kernel, device uintptr, what uint32, room uintptr, value, size *uintptr) clStatus
	enqueueKernel       func(queue, kernel uintptr, dimensions uint32, offset, global, local *uintptr, waits, waitList uintptr, event *uintptr) clStatus
	waitForEvents       func(count uint32, events *uintptr) clStatus

	finish, releaseQueue, releaseKernel, releaseEvent func(handle uintptr) clStatus
	releaseBuffer                                     func(b Buffer) clStatus
}

type clStatus int32

func (s clStatus) err(doing string) error {
	const allocationFailure, outOfResources, outOfHostMemory, invalidBufferSize = -4, -5, -6, -61
	switch s {
	case 0:
		return nil
	case allocationFailure, outOfResources, outOfHostMemory, invalidBufferSize:
		return fmt.Errorf("%w (OpenCL error %d while %s)", ErrMemory, s, doing)
	default:
		return fmt.Errorf("OpenCL error %d while %s", s, doing)
	}
}

func openCLCards() (cards []Card, err error) {
	const allKinds, most = 0xffffffff, 64
	err = load(map[string]string{
		"linux": "libOpenCL.so.1", "windows": "OpenCL.dll", "darwin": "/System/Library/Frameworks/OpenCL.framework/OpenCL",
	}, map[string]any{
		"clGetPlatformIDs": &cl.getPlatformIDs, "clGetDeviceIDs": &cl.getDeviceIDs, "clGetDeviceInfo": &cl.getDeviceInfo,
		"clCreateContext": &cl.createContext, "clCreateProgramWithSource": &cl.createProgram, "clBuildProgram": &cl.buildProgram,
		"clGetProgramBuildInfo": &cl.getProgramBuildInfo, "clCreateKernel": &cl.createKernel, "clCreateCommandQueue": &cl.createQueue,
		"clCreateBuffer": &cl.createBuffer, "clEnqueueFillBuffer": &cl.fillBuffer, "clEnqueueWriteBuffer": &cl.write,
		"clEnqueueReadBuffer": &cl.read, "clSetKernelArg": &cl.setKernelArg, "clEnqueueNDRangeKernel": &cl.enqueueKernel,
		"clFinish": &cl.finish, "clReleaseCommandQueue": &cl.releaseQueue, "clReleaseKernel": &cl.releaseKernel,
		"clReleaseMemObject": &cl.releaseBuffer, "clGetKernelWorkGroupInfo": &cl.getWorkGroupInfo,
		"clWaitForEvents": &cl.waitForEvents, "clReleaseEvent": &cl.releaseEvent,
	})
	if err != nil {
		return nil, fmt.Errorf("OpenCL: %w", err)
	}
	// Both calls fail, and leave the count at 0, where there is nothing to list.
	platforms, count := make([]uintptr, most), uint32(0)
	cl.getPlatformIDs(most, &platforms[0], &count)
	for _, platform := range platforms[:min(count, most)] {
		devices, count := make([]uintptr, most), uint32(0)
		cl.getDeviceIDs(platform, allKinds, most, &devices[0], &count)
		for _, device := range devices[:min(count, most)] {
			cards = append(cards, (&clDevice{platform: platform, id: device}).card())
		}
	}
	if len(cards) == 0 {
		return nil, errors.New("OpenCL: no vendor's driver offers a device")
	}
	return cards, nil
}

type clDevice struct {
	platform, id, context uintptr
	programs              map[bool]func() (uintptr, error) // by whether they are resident
}

func (d *clDevice) card() Card {
	const kind, largestBuffer, memory, localMemory, name, unified, cpu = 0x1000, 0x1010, 0x101f, 0x1023, 0x102b, 0x1035, 2
	number := func(what uint32) int {
		var value uint64
		cl.getDeviceInfo(d.id, what, unsafe.Sizeof(value), unsafe.Pointer(&value), nil)
		return int(value)
	}
	text := make([]byte, 1024)
	cl.getDeviceInfo(d.id, name, uintptr(len(text)), unsafe.Pointer(&text[0]), nil)
	d.programs = map[bool]func() (uintptr, error){
		false: sync.OnceValues(func() (uintptr, error) { return d.build("") }),
		true:  sync.OnceValues(func() (uintptr, error) { return d.build("-DRESIDENT") }),
	}
	start := sync.OnceValue(d.start)
	return Card{
		Name: cString(text), Driver: "opencl", Emulated: number(kind)&cpu != 0, integrated: number(unified) != 0,
		Memory: number(memory), LargestBuffer: number(largestBuffer), LocalMemory: number(localMemory),
		NewQueue: func() (Queue, error) {
			if err := start(); err != nil {
				return nil, err
			}
			var status clStatus
			q := &clQueue{device: d, handle: cl.createQueue(d.context, d.id, 0, &status), kernels: map[bool]*clKernel{}}
			return q, status.err("making a queue")
		},
	}
}

func cString(text []byte) string {
	text, _, _ = bytes.Cut(text, []byte{0})
	return strings.TrimSpace(string(text))
}

func (d *clDevice) start() error {
	const platformProperty = 0x1084
	var status clStatus
	properties := []uintptr{platformProperty, d.platform, 0}
	d.context = cl.createContext(&properties[0], 1, &d.id, 0, 0, &status)
	return status.err("starting")
}

func (d *clDevice) build(options string) (uintptr, error) {
	const buildLog = 0x1183
	var status clStatus
	text, length := unsafe.StringData(source), uintptr(len(source))
	program := cl.createProgram(d.context, 1, &text, &length, &status)
	if err := status.err("reading the kernels"); err != nil {
		return 0, err
	}
	if err := cl.buildProgram(program, 1, &d.id, "-w "+options, 0, 0).err("compiling the kernels"); err != nil {
		cl.getProgramBuildInfo(program, d.id, buildLog, 0, nil, &length)
		log := make([]byte, length+1)
		cl.getProgramBuildInfo(program, d.id, buildLog, length, &log[0], nil)
		return 0, fmt.Errorf("%w: %s", err, cString(log))
	}
	return program, nil
}

type clQueue struct {
	device   *clDevice
	handle   uintptr
	kernels  map[bool]*clKernel // its own, since a kernel holds its arguments
	launched []uintptr          // the events of launches that are yet to be checked
}

// A clKernel remembers its arguments, most of which stay the same from one launch to the next.
type clKernel struct {
	handle      uintptr
	mostThreads uintptr // in a work-group
	set         bool
	buffers     [7]Buffer
	numbers     [6]int32
}

func (q *clQueue) Alloc(size int) (Buffer, error) {
	const readWrite = 1
	var status clStatus
	b := cl.createBuffer(q.device.context, readWrite, uintptr(size), 0, &status)
	if err := status.err("allocating"); err != nil {
		return 0, err
	}
	// Drivers put off finding the memory until it is used.
	if err := cmp.Or(cl.fillBuffer(q.handle, b, new(uint32), 4, 0, uintptr(size), 0, 0, 0), cl.finish(q.handle)).err("allocating"); err != nil {
		cl.releaseBuffer(b)
		return 0, err
	}
	return b, nil
}

func (q *clQueue) Free(b Buffer) {
	cl.finish(q.handle)
	cl.releaseBuffer(b)
	for _, k := range q.kernels {
		k.set = false // the next buffer may get the same handle
	}
}

func (q *clQueue) Write(dst Buffer, at int, src []byte) error {
	return cmp.Or(cl.write(q.handle, dst, 1, uintptr(at), uintptr(len(src)), &src[0], 0, 0, 0).err("writing"), q.settle())
}

func (q *clQueue) Read(dst []byte, src Buffer, at int) error {
	return cmp.Or(cl.read(q.handle, src, 1, uintptr(at), uintptr(len(dst)), &dst[0], 0, 0, 0).err("reading"), q.settle())
}

// settle waits for the launches. Only its event is sure to tell that one was cut
// short, as by a watchdog: a read may still succeed, and give stale numbers.
func (q *clQueue) settle() error {
	if len(q.launched) == 0 {
		return nil
	}
	status := cl.waitForEvents(uint32(len(q.launched)), &q.launched[0])
	for _, event := range q.launched {
		cl.releaseEvent(event)
	}
	q.launched = q.launched[:0]
	return status.err("running the kernels")
}

func (q *clQueue) kernel(resident bool) (*clKernel, error) {
	const workGroupSize = 0x11b0
	if q.kernels[resident] == nil {
		program, err := q.device.programs[resident]()
		if err != nil {
			return nil, err
		}
		var status clStatus
		k := &clKernel{handle: cl.createKernel(program, "run", &status)}
		if status == 0 {
			q.kernels[resident] = k
			status = cl.getWorkGroupInfo(k.handle, q.device.id, workGroupSize, unsafe.Sizeof(k.mostThreads), &k.mostThreads, nil)
		}
		return k, status.err("loading the kernels")
	}
	return q.kernels[resident], nil
}

func (q *clQueue) Launch(l *Launch) error {
	k, err := q.kernel(l.Resident)
	if err != nil {
		return err
	}
	status := cmp.Or(setArguments(k, 0, k.buffers[:], new(l.buffers())[:]), setArguments(k, len(k.buffers), k.numbers[:], new(l.numbers())[:]))
	if l.Resident {
		status = cmp.Or(status, cl.setKernelArg(k.handle, uint32(len(k.buffers)+len(k.numbers)), 4*uintptr(l.SlabCells), nil))
	}
	if k.set = status == 0; k.set {
		local, event := min(uintptr(l.threads()), k.mostThreads), uintptr(0)
		global := local * uintptr(l.Groups) * uintptr(l.FitCount)
		if status = cl.enqueueKernel(q.handle, k.handle, 1, nil, &global, &local, 0, 0, &event); status == 0 {
			q.launched = append(q.launched, event)
		}
	}
	return status.err("launching")
}

func setArguments[T comparable](k *clKernel, first int, held, wanted []T) (status clStatus) {
	for i, value := range wanted {
		if !k.set || held[i] != value {
			held[i] = value
			status = cmp.Or(status, cl.setKernelArg(k.handle, uint32(first+i), unsafe.Sizeof(value), unsafe.Pointer(&held[i])))
		}
	}
	return status
}

func (q *clQueue) Close() {
	_ = q.settle() // nothing is left to lose
	for _, k := range q.kernels {
		cl.releaseKernel(k.handle)
	}
	cl.releaseQueue(q.handle)
}
