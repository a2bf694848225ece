package assay

import (
	"fmt"
	"io"
	"math"

	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/model/net"
)

// writeEmbeddings writes a row for each symbol and sector: its nearest neighbours, then its vector.
func writeEmbeddings(w io.Writer, m *net.Model) error {
	const neighbours = 3
	vectors, longest := m.Vectors(neighbours), 0
	for _, v := range vectors {
		longest = max(longest, len(v.Values))
	}
	header := []string{"kind", "name"}
	for i := range neighbours {
		header = append(header, fmt.Sprint("neighbour_", i+1), fmt.Sprint("cosine_", i+1))
	}
	for i := range longest {
		header = append(header, fmt.Sprint("x", i+1))
	}
	out := table.NewWriter(w, header...)
	for _, v := range vectors {
		out.Text(v.Of, v.Name)
		for _, n := range v.Neighbours {
			out.Text(n.Name).Number(n.Cosine)
		}
		for range neighbours - len(v.Neighbours) {
			out.Text("").Number(math.NaN())
		}
		out.Number(v.Values...)
		for range longest - len(v.Values) {
			out.Number(math.NaN())
		}
		out.End()
	}
	return out.Flush()
}
