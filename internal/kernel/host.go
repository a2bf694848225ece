package kernel

// host is the part of a device that every CPU shares: one fit, with matrices in Go's memory.
type host struct{ fit Fit }

func newHost() host { return host{Fit{Gain: 1}} }

func (host) Fits() int { return 1 }

func (h *host) SetFits(fits []Fit) {
	require(len(fits) == 1 && !fits[0].Stopped)
	h.fit = fits[0]
}

func (host) Err() error { return nil }

func (host) Close() {}

func (host) New(rows, cols int) *Matrix { return newMatrix(rows, cols) }

func (host) NewTable(rows, cols int) *Matrix { return newMatrix(rows, cols) }

func (host) Write(dst *Matrix, values []float32) {
	require(len(values) == dst.shape.Rows*dst.shape.Cols && dst.colStep == 1)
	if dst.rowStep == dst.shape.Cols {
		copy(dst.cells, values)
		return
	}
	for i := range dst.shape.Rows {
		copy(dst.row(i), values[i*dst.shape.Cols:])
	}
}

func (host) Read(values []float32, src *Matrix) {
	require(len(values) == src.shape.Rows*src.shape.Cols && src.colStep == 1)
	for i := range src.shape.Rows {
		copy(values[i*src.shape.Cols:], src.row(i))
	}
}

func (host) NewIndex(rows []int32) *Index { return newIndex(rows, 1) }

func (host) Arrange(index *Index, order []int32) {
	if order == nil {
		index.rows = index.own
		return
	}
	require(len(order) == index.length)
	if index.arranged == nil {
		index.arranged = make([]int32, index.length)
	}
	own, arranged := index.own, index.arranged[:len(order)]
	for j, place := range order {
		arranged[j] = own[place]
	}
	index.rows = arranged
}

func (host) Shuffle(index *Index, keys []uint64) {
	require(len(keys) == 1)
	shuffle(index.own, keys[0])
	index.shuffled = true
}

func (host) Embed(dst, vectors, ids *Matrix) {
	checkEmbed(dst, vectors, ids)
	clearPadding(dst, 0)
	for k := range ids.shape.Rows {
		for j, id := range ids.row(k) {
			if id >= 0 {
				for i, x := range vectors.Slice(int(id), int(id)+1).row(0) {
					dst.cells[i*dst.rowStep+j] += x
				}
			}
		}
	}
}

func (host) EmbedT(vectors, src, ids *Matrix) {
	checkEmbed(src, vectors, ids)
	clearPadding(vectors, 0)
	for k := range ids.shape.Rows {
		for j, id := range ids.row(k) {
			if id >= 0 {
				sum := vectors.Slice(int(id), int(id)+1).row(0)
				for i := range sum {
					sum[i] += src.cells[i*src.rowStep+j]
				}
			}
		}
	}
}
