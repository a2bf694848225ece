// The operations of kernel.Device, for OpenCL 1.2 and for CUDA.
//
// One kernel, run, plays a tape of commands for many fits at once. Each fit's
// matrices lie in a slab of its own. No operation needs a barrier inside it, and
// each sums in an order that depends on its shapes alone, so a fit's result is
// the same however its work is shared out and whatever other fits there are.
//
// With RESIDENT defined, a work-group keeps its fit's whole slab in local memory.

#ifdef __OPENCL_VERSION__
#define KERNEL __kernel
#define GLOBAL __global
#define LOCAL __local
#define FUNCTION static inline __attribute__((always_inline))
#define THREAD ((int)get_local_id(0))
#define THREADS ((int)get_local_size(0))
#define GROUP ((int)get_group_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define KERNEL extern "C" __global__
#define GLOBAL
#define LOCAL
#define FUNCTION static __device__ __forceinline__
#define THREAD ((int)threadIdx.x)
#define THREADS ((int)blockDim.x)
#define GROUP ((int)blockIdx.x)
#define BARRIER() __syncthreads()
#endif

#ifdef RESIDENT
#define SLAB LOCAL
#else
#define SLAB GLOBAL
#endif

#define FOUR(i) _Pragma("unroll") for (int i = 0; i < 4; i++)
#define UP_TO(i, n) _Pragma("unroll") for (int i = 0; i < (n); i++)

// These mirror the constants and types of packages gpu and kernel.
enum {
	WRITE, READ, GATHER, EMBED, EMBED_T, PRODUCT, PRODUCT_DERIVE, DOTS, SUM_SPLITS, EACH, MUL_ADD,
	ACTIVATE, DERIVE, DROPOUT, JITTER, SOFTMAX, HUBER, CROSS_ENTROPY, CLIP, ADAM, SGD
};
enum { IDENTITY, RELU, SIGMOID, TANH, INVERSE_ROOT };
enum { LANES = 16, EMBED_BUCKETS = 64 };

typedef struct { int at, rowStep, colStep; } View; // at is negative if there is none

typedef struct __attribute__((aligned(16))) {
	int op, rows, cols, depth, mode, at;
	unsigned key;
	float x, y;
	View v[5];
} Command;

typedef struct { int number; unsigned key; float gain; } Fit;

typedef struct __attribute__((aligned(16))) { float v[4]; } Quad;

// A Team is one thread's place in the work on one fit. The thread takes items
// first, first + stride and so on, of every parts-th block of LANES columns.
typedef struct {
	int first, stride, part, parts;
	Fit fit;
	SLAB float *slab;
	GLOBAL float *scratch;
} Team;

typedef struct { int row, col; } Place;

// across counts the team's stretches of that many columns.
FUNCTION int across(Team t, int cols, int width) {
	int blocks = cols / LANES;
	return (t.parts == 1 ? blocks : (blocks - t.part + t.parts - 1) / t.parts) * (LANES / width);
}

FUNCTION Place place(Team t, int item, int stretches, int width) {
	unsigned row = (unsigned)item / (unsigned)stretches, col = (item - row * stretches) * width;
	Place p = {(int)row, (int)((col / LANES * t.parts + t.part) * LANES + col % LANES)};
	return p;
}

// EACH_PLACE visits the team's stretches of that width, in so many rows.
#define EACH_PLACE(p, rows, width)                                                       \
	for (int item = t.first, stretches = across(t, c->cols, width), end = (rows) * stretches; \
	     item < end && (p = place(t, item, stretches, width), 1); item += t.stride)

FUNCTION SLAB float *cell(Team t, View m, int row, int col) { return t.slab + (m.at + row * m.rowStep + col * m.colStep); }

FUNCTION SLAB Quad *quad_at(Team t, View m, int row, int col) { return (SLAB Quad *)(t.slab + (m.at + row * m.rowStep + col)); }

FUNCTION int lesser(int a, int b) { return a < b ? a : b; }

// Unlike fmin and fmax, these comparisons pass NaN on.
FUNCTION float bound(float x, float limit) { return x < -limit ? -limit : x > limit ? limit : x; }

FUNCTION float bounded_exp(float x) { return exp(bound(x, 40.0f)); }

FUNCTION float coarsen(float x) { return (x + 0x1p-30f) - 0x1p-30f; }

FUNCTION float activation(int f, float x) {
	switch (f) {
	case RELU: return x < 0 ? 0 : x;
	case SIGMOID: return 1 / (1 + bounded_exp(-x));
	case TANH: return tanh(x);
	case INVERSE_ROOT: return 1 / sqrt(x + 1e-5f);
	default: return x;
	}
}

FUNCTION float derivative(int f, float grad, float y) {
	switch (f) {
	case RELU: return y <= 0 ? 0 : grad;
	case SIGMOID: return grad * (y * (1 - y));
	case TANH: return grad * (1 - y * y);
	default: return grad;
	}
}

FUNCTION float chance(unsigned h) {
	h = (h ^ h >> 16) * 0x7feb352dU;
	h = (h ^ h >> 15) * 0x846ca68bU;
	return (float)((h >> 8) + 1) * 0x1p-24f;
}

// transfer copies between a matrix and the payload, where each fit has depth cells of its own.
FUNCTION void transfer(Team t, const Command *c, GLOBAL float *payload) {
	payload += c->at + (size_t)t.fit.number * c->depth;
	for (int item = t.first; item < c->rows * c->cols; item += t.stride) {
		SLAB float *x = cell(t, c->v[0], item / c->cols, item % c->cols);
		if (c->op == WRITE) {
			*x = payload[item];
		} else {
			payload[item] = *x;
		}
	}
}

// gather takes depth rows, from place at in the fit's list, which is key long.
// If mode is not 0, the order that all fits follow starts there in the index.
FUNCTION void gather(Team t, const Command *c, const GLOBAL float *table, const GLOBAL int *index) {
	const GLOBAL int *list = index + (size_t)t.fit.number * c->key;
	Place p;
	EACH_PLACE(p, c->rows / LANES, 1) {
		Quad q[4] = {{{0}}};
		if (p.col < c->depth) {
			size_t row = list[c->mode ? index[c->mode + c->at + p.col] : c->at + p.col];
			const GLOBAL Quad *from = (const GLOBAL Quad *)(table + c->v[1].at + row * c->v[1].rowStep);
			FOUR(i) q[i] = from[4 * p.row + i];
		}
		SLAB float *to = cell(t, c->v[0], LANES * p.row, p.col);
		FOUR(i) FOUR(k) to[(4 * i + k) * c->v[0].rowStep] = q[i].v[k];
	}
}

// In embed and embed_t, the operands are the batch, the vectors, of which there
// are at, and depth rows of ids.
FUNCTION void embed(Team t, const Command *c) {
	Place p;
	EACH_PLACE(p, c->rows, 1) {
		float sum = 0;
		for (int k = 0; k < c->depth; k++) {
			float id = *cell(t, c->v[2], k, p.col);
			if (id >= 0 && id < (float)c->at) sum += *cell(t, c->v[1], (int)id, p.row);
		}
		*cell(t, c->v[0], p.row, p.col) = sum;
	}
}

// Each cell of the vectors has one thread, so there are no atomic sums to come in any order.
FUNCTION void embed_t(Team t, const Command *c) {
	for (int item = t.first; item < c->rows * EMBED_BUCKETS; item += t.stride) {
		int bucket = item / c->rows, i = item % c->rows;
		for (int id = bucket; id < c->at; id += EMBED_BUCKETS) *cell(t, c->v[1], id, i) = 0;
		for (int k = 0; k < c->depth; k++) {
			for (int j = 0; j < c->cols; j++) {
				float id = *cell(t, c->v[2], k, j);
				if (id >= 0 && id < (float)c->at && (int)id % EMBED_BUCKETS == bucket) {
					*cell(t, c->v[1], (int)id, i) += *cell(t, c->v[0], i, j);
				}
			}
		}
	}
}

// product_tiles gives each thread tall rows by four columns of v[1]·v[2].
FUNCTION void product_tiles(Team t, const Command *c, const int tall) {
	Place p;
	EACH_PLACE(p, (c->rows + tall - 1) / tall, 4) {
		Quad sum[4] = {{{0}}};
		const SLAB float *left[4], *right = cell(t, c->v[2], 0, p.col);
		UP_TO(r, tall) left[r] = cell(t, c->v[1], lesser(tall * p.row + r, c->rows - 1), 0);
		_Pragma("unroll 8") for (int k = 0; k < c->depth; k++) {
			Quad b = *(const SLAB Quad *)(right + k * c->v[2].rowStep);
			UP_TO(r, tall) {
				float a = left[r][k * c->v[1].colStep];
				FOUR(i) sum[r].v[i] = fma(a, b.v[i], sum[r].v[i]);
			}
		}
		UP_TO(r, tall) {
			int row = tall * p.row + r;
			if (row >= c->rows) continue;
			if (c->op == PRODUCT_DERIVE) {
				Quad y = *quad_at(t, c->v[3], row, p.col);
				FOUR(i) sum[r].v[i] = derivative(c->mode, sum[r].v[i], y.v[i]);
			} else {
				FOUR(i) sum[r].v[i] = activation(c->mode, sum[r].v[i]);
			}
			*quad_at(t, c->v[0], row, p.col) = sum[r];
		}
	}
}

// Large tiles load less for each multiplication, but may leave most threads idle.
FUNCTION void product(Team t, const Command *c) {
	if (c->rows > 2 && 2 * ((c->rows + 3) / 4) * across(t, c->cols, 4) >= t.stride) {
		product_tiles(t, c, 4);
	} else {
		product_tiles(t, c, 1);
	}
}

// dots_tiles gives each thread side by side cells of v[1]·v[2]ᵀ. The sum is
// split mode ways, and then its parts are left in scratch. Neighbouring
// threads take neighbouring quads and rows, which memory serves together.
FUNCTION void dots_tiles(Team t, const Command *c, const int side) {
	int splits = c->mode, down = (c->rows + side - 1) / side, wide = (c->cols + side - 1) / side;
	for (int item = t.first; item < down * wide * splits; item += t.stride) {
		int split = item % splits, row = item / splits / wide, col = item / splits % wide;
		Quad sum[4] = {{{0}}};
		_Pragma("unroll 2") for (int k = 4 * split; k < c->depth; k += 4 * splits) {
			Quad a[4];
			UP_TO(r, side) a[r] = *quad_at(t, c->v[1], lesser(row + r * down, c->rows - 1), k);
			UP_TO(s, side) {
				Quad b = *quad_at(t, c->v[2], lesser(col + s * wide, c->cols - 1), k);
				UP_TO(r, side) FOUR(i) sum[r].v[s] = fma(a[r].v[i], b.v[i], sum[r].v[s]);
			}
		}
		UP_TO(r, side) UP_TO(s, side) {
			int i = row + r * down, j = col + s * wide;
			if (i >= c->rows || j >= c->cols) continue;
			if (splits == 1) {
				*cell(t, c->v[0], i, j) = sum[r].v[s];
			} else {
				t.scratch[(i * c->cols + j) * splits + split] = sum[r].v[s];
			}
		}
	}
}

FUNCTION void dots(Team t, const Command *c) {
	if (c->rows > 1 && 4 * ((c->rows + 3) / 4) * ((c->cols + 3) / 4) * c->mode >= t.stride) {
		dots_tiles(t, c, 4);
	} else {
		dots_tiles(t, c, 1);
	}
}

FUNCTION float splits_total(Team t, const Command *c, int item) {
	const GLOBAL Quad *parts = (const GLOBAL Quad *)(t.scratch + item * c->mode);
	float sum = 0;
	for (int k = 0; k < c->mode / 4; k++) {
		Quad q = parts[k];
		sum += (q.v[0] + q.v[1]) + (q.v[2] + q.v[3]);
	}
	return sum;
}

FUNCTION void sum_splits(Team t, const Command *c) {
	for (int item = t.first; item < c->rows * c->cols; item += t.stride) {
		*cell(t, c->v[0], item / c->cols, item % c->cols) = splits_total(t, c, item);
	}
}

// each multiplies the matrices of cols examples. Those of the result are rows by mode.
FUNCTION void each(Team t, const Command *c) {
	Place p;
	EACH_PLACE(p, c->rows * c->mode, 4) {
		int row = p.row / c->mode, col = p.row % c->mode;
		Quad sum = {{0}};
		for (int k = 0; k < c->depth; k++) {
			Quad a = *quad_at(t, c->v[1], row, k * c->v[1].colStep + p.col), b = *quad_at(t, c->v[2], k, col * c->v[2].colStep + p.col);
			FOUR(i) sum.v[i] = fma(a.v[i], b.v[i], sum.v[i]);
		}
		FOUR(i) sum.v[i] *= c->x;
		*quad_at(t, c->v[0], row, col * c->v[0].colStep + p.col) = sum;
	}
}

// cellwise sets v[0] to a function of v[1] and, where they are given, v[2] and v[3].
FUNCTION void cellwise(Team t, const Command *c) {
	Place p;
	EACH_PLACE(p, c->rows, 4) {
		Quad a = *quad_at(t, c->v[1], p.row, p.col), b = {{1, 1, 1, 1}}, sum = {{0}};
		if (c->v[2].at >= 0) b = *quad_at(t, c->v[2], p.row, p.col);
		if (c->v[3].at >= 0) sum = *quad_at(t, c->v[3], p.row, p.col);
		unsigned key = c->key + t.fit.key + p.row * c->cols + p.col;
		switch (c->op) {
		case MUL_ADD: FOUR(i) a.v[i] = coarsen(fma(c->x * a.v[i], b.v[i], sum.v[i])); break;
		case ACTIVATE: FOUR(i) a.v[i] = activation(c->mode, a.v[i]); break;
		case DERIVE: FOUR(i) a.v[i] = derivative(c->mode, a.v[i], b.v[i]); break;
		case DROPOUT: FOUR(i) a.v[i] = chance(key + i) <= c->x ? 0 : a.v[i] * c->y; break;
		default: // JITTER
			FOUR(i) {
				float noise = -2;
				FOUR(draw) noise += chance(key + i + draw * 0x9e3779b9U);
				a.v[i] += c->x * noise;
			}
		}
		*quad_at(t, c->v[0], p.row, p.col) = a;
	}
}

FUNCTION void softmax(Team t, const Command *c) {
	Place p;
	EACH_PLACE(p, 1, 1) {
		SLAB float *x = cell(t, c->v[0], 0, p.col);
		int step = c->v[0].rowStep, last = c->rows * step;
		float top = x[0], sum = 0;
		for (int i = step; i < last; i += step) top = x[i] > top ? x[i] : top;
		for (int i = 0; i < last; i += step) sum += x[i] = bounded_exp(x[i] - top);
		for (int i = 0; i < last; i += step) x[i] /= sum;
	}
}

// The operands of a loss are the gradient, the total, the output, the target and the weight.
FUNCTION void loss(Team t, const Command *c) {
	Place p;
	EACH_PLACE(p, 1, 1) {
		SLAB float *total = cell(t, c->v[1], 0, p.col);
		float target = *cell(t, c->v[3], 0, p.col), weight = *cell(t, c->v[4], 0, p.col);
		for (int row = 0; row < c->rows; row++) {
			float y = *cell(t, c->v[2], row, p.col), slope = y;
			if (c->op == HUBER) {
				slope = bound(y - target, c->y);
				*total += weight * slope * (y - target - slope / 2);
			} else if (target == (float)row) {
				*total -= weight * log(y);
				slope--;
			}
			*cell(t, c->v[0], row, p.col) = weight * slope * (c->x * t.fit.gain);
		}
	}
}

// clip follows the split sum of the gradient's squares.
FUNCTION void clip(Team t, const Command *c) {
	float norm = sqrt(splits_total(t, c, 0));
	Place p;
	if (norm > c->x) {
		EACH_PLACE(p, 1, 1) *cell(t, c->v[0], 0, p.col) *= c->x / norm;
	}
}

// The operands of an optimiser are the weights, the mean, the square, the gradient and the decay.
FUNCTION void optimise(Team t, const Command *c) {
	for (int col = 4 * t.first; col < c->cols; col += 4 * t.stride) {
		Quad w = *quad_at(t, c->v[0], 0, col), mean = *quad_at(t, c->v[1], 0, col);
		Quad grad = *quad_at(t, c->v[3], 0, col), decay = *quad_at(t, c->v[4], 0, col);
		FOUR(i) grad.v[i] = fma(decay.v[i], w.v[i], grad.v[i]);
		if (c->op == ADAM) {
			Quad square = *quad_at(t, c->v[2], 0, col);
			FOUR(i) {
				float g = coarsen(grad.v[i]), m = 0.9f * mean.v[i] + 0.1f * g;
				mean.v[i] = coarsen(m);
				square.v[i] = 0.999f * square.v[i] + 1e-33f + 0.001f * g * g;
				w.v[i] = coarsen(w.v[i] - c->x * m / (sqrt(square.v[i]) + c->y));
			}
			*quad_at(t, c->v[2], 0, col) = square;
		} else {
			FOUR(i) {
				mean.v[i] = coarsen(c->y * mean.v[i] + grad.v[i]);
				w.v[i] = coarsen(w.v[i] - c->x * mean.v[i]);
			}
		}
		*quad_at(t, c->v[0], 0, col) = w;
		*quad_at(t, c->v[1], 0, col) = mean;
	}
}

// run plays commands from to to-1. Each fit has so many work-groups. They own
// columns if byColumn is set; otherwise they share the items of a lone command.
KERNEL void run(GLOBAL float *slabs, GLOBAL float *scratch, GLOBAL float *payload, const GLOBAL Command *tape,
                const GLOBAL Fit *fits, const GLOBAL float *table, const GLOBAL int *index,
                int from, int to, int groups, int byColumn, int slabCells, int scratchCells
#if defined(RESIDENT) && defined(__OPENCL_VERSION__)
                , LOCAL float4 *resident // a type that every driver aligns
#endif
) {
	Fit fit = fits[GROUP / groups];
	GLOBAL float *slab = slabs + (size_t)fit.number * slabCells;
	scratch += (size_t)fit.number * scratchCells;
#ifdef RESIDENT
#ifndef __OPENCL_VERSION__
	extern __shared__ Quad resident[];
#endif
	Team t = {THREAD, THREADS, 0, 1, fit, (LOCAL float *)resident, scratch};
	for (int i = THREAD; i < slabCells / 4; i += THREADS) ((LOCAL Quad *)resident)[i] = ((GLOBAL Quad *)slab)[i];
	(void)byColumn;
#else
	int group = GROUP % groups, sharers = byColumn ? 1 : groups;
	Team t = {group % sharers * THREADS + THREAD, sharers * THREADS, group / sharers, groups / sharers, fit, slab, scratch};
#endif
	for (int i = from; i < to; i++) {
		Command c = tape[i];
		BARRIER();
		switch (c.op) {
		case WRITE: case READ: transfer(t, &c, payload); break;
		case GATHER: gather(t, &c, table, index); break;
		case EMBED: embed(t, &c); break;
		case EMBED_T: embed_t(t, &c); break;
		case PRODUCT: case PRODUCT_DERIVE: product(t, &c); break;
		case DOTS: dots(t, &c); break;
		case SUM_SPLITS: sum_splits(t, &c); break;
		case EACH: each(t, &c); break;
		case SOFTMAX: softmax(t, &c); break;
		case HUBER: case CROSS_ENTROPY: loss(t, &c); break;
		case CLIP: clip(t, &c); break;
		case ADAM: case SGD: optimise(t, &c); break;
		default: cellwise(t, &c);
		}
	}
#ifdef RESIDENT
	BARRIER();
	for (int i = THREAD; i < slabCells / 4; i += THREADS) ((GLOBAL Quad *)slab)[i] = ((LOCAL Quad *)resident)[i];
#endif
}
