// A stand-in for NVIDIA's driver, to test the calls that assay makes to it. It
// is compiled against cuda.h, so its symbols and signatures are the driver's
// own. It runs the CUDA form of the kernels on the host, one thread to a block.
#include <cuda.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

namespace {
using std::exp, std::fma, std::log, std::sqrt, std::tanh;

struct Dimension { unsigned x; };
thread_local Dimension blockIdx;
constexpr Dimension threadIdx{0}, blockDim{1};
constexpr size_t sharedBytes = 48 << 10, cardBytes = size_t{1} << 30;
} // namespace

#define __global__
#define __device__
#define __forceinline__ inline
#define __shared__ thread_local
#define __syncthreads()

namespace spread {
#define run runSpread
#include "../kernels.cl"
#undef run
#undef SLAB
} // namespace spread

namespace local {
#define RESIDENT
#define run runResident
#include "../kernels.cl"
#undef run
thread_local Quad resident[sharedBytes / sizeof(Quad)];
} // namespace local

namespace {
int theContext, theStream, spreadModule, residentModule;
thread_local CUcontext current;
std::mutex lock;
std::map<CUdeviceptr, size_t> buffers;

CUresult ready(CUstream stream = reinterpret_cast<CUstream>(&theStream)) {
	if (current != reinterpret_cast<CUcontext>(&theContext)) return CUDA_ERROR_INVALID_CONTEXT;
	return stream == reinterpret_cast<CUstream>(&theStream) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

// reach runs the job if the range lies within one buffer.
template <typename Job> CUresult reach(CUdeviceptr at, size_t size, CUstream stream, Job job) {
	if (CUresult status = ready(stream)) return status;
	std::lock_guard<std::mutex> held(lock);
	auto after = buffers.upper_bound(at);
	if (after == buffers.begin() || at + size > std::prev(after)->first + std::prev(after)->second) return CUDA_ERROR_INVALID_VALUE;
	job(reinterpret_cast<void *>(at));
	return CUDA_SUCCESS;
}

template <typename Command, typename Fit>
void launch(void (*kernel)(float *, float *, float *, const Command *, const Fit *, const float *, const int *, int, int, int, int, int, int),
            unsigned blocks, void **arguments) {
	auto buffer = [&](int i) { return *static_cast<void **>(arguments[i]); };
	auto floats = [&](int i) { return static_cast<float *>(buffer(i)); };
	auto number = [&](int i) { return *static_cast<int *>(arguments[i]); };
	for (blockIdx.x = blocks; blockIdx.x-- > 0;) { // last first, since blocks may run in any order
		kernel(floats(0), floats(1), floats(2), static_cast<Command *>(buffer(3)), static_cast<Fit *>(buffer(4)), floats(5),
		       static_cast<int *>(buffer(6)), number(7), number(8), number(9), number(10), number(11), number(12));
	}
}
} // namespace

CUresult cuInit(unsigned flags) { return flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }
CUresult cuGetErrorString(CUresult, const char **text) { return *text = "the stand-in refused", CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { return *count = 1, CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { return *device = ordinal, CUDA_SUCCESS; }
CUresult cuDeviceGetName(char *name, int room, CUdevice) { return std::strncpy(name, "Stand-in", room), CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) { return *bytes = cardBytes, CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice) { return *context = reinterpret_cast<CUcontext>(&theContext), CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { return current = context, ready(); }
CUresult cuStreamCreate(CUstream *stream, unsigned) { return *stream = reinterpret_cast<CUstream>(&theStream), ready(); }
CUresult cuStreamSynchronize(CUstream stream) { return ready(stream); }
CUresult cuStreamDestroy(CUstream stream) { return ready(stream); }

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
	const char *ptx = static_cast<const char *>(image);
	if (!std::strstr(ptx, ".entry run(")) return CUDA_ERROR_INVALID_PTX;
	*module = reinterpret_cast<CUmodule>(std::strstr(ptx, ".extern .shared") ? &residentModule : &spreadModule);
	return ready();
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
	*function = reinterpret_cast<CUfunction>(module);
	return std::strcmp(name, "run") == 0 ? ready() : CUDA_ERROR_NOT_FOUND;
}

CUresult cuMemAlloc(CUdeviceptr *buffer, size_t size) {
	if (size == 0) return CUDA_ERROR_INVALID_VALUE;
	if (size > cardBytes) return CUDA_ERROR_OUT_OF_MEMORY;
	void *memory = std::aligned_alloc(256, (size + 255) / 256 * 256);
	std::memset(memory, 0xff, size); // NaN, as new memory may hold anything
	std::lock_guard<std::mutex> held(lock);
	buffers[*buffer = reinterpret_cast<CUdeviceptr>(memory)] = size;
	return ready();
}

CUresult cuMemFree(CUdeviceptr buffer) {
	std::lock_guard<std::mutex> held(lock);
	if (buffers.erase(buffer) == 0) return CUDA_ERROR_INVALID_VALUE;
	std::free(reinterpret_cast<void *>(buffer));
	return ready();
}

CUresult cuMemsetD8Async(CUdeviceptr at, unsigned char value, size_t size, CUstream stream) {
	return reach(at, size, stream, [&](void *to) { std::memset(to, value, size); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr at, const void *from, size_t size, CUstream stream) {
	return reach(at, size, stream, [&](void *to) { std::memcpy(to, from, size); });
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr at, size_t size, CUstream stream) {
	return reach(at, size, stream, [&](void *from) { std::memcpy(to, from, size); });
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY,
                        unsigned blockZ, unsigned shared, CUstream stream, void **arguments, void **extra) {
	if (CUresult status = ready(stream)) return status;
	bool resident = function == reinterpret_cast<CUfunction>(&residentModule);
	size_t needed = resident ? sizeof(float) * *static_cast<int *>(arguments[11]) : 0;
	if (gridX == 0 || gridY * gridZ * blockY * blockZ != 1 || blockX == 0 || blockX > 1024 || extra || shared < needed || shared > sharedBytes) {
		return CUDA_ERROR_INVALID_VALUE;
	}
	resident ? launch(local::runResident, gridX, arguments) : launch(spread::runSpread, gridX, arguments);
	return CUDA_SUCCESS;
}
