package net

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/model"
	"github.com/assay/assay/nn"
)

// What a network can learn vectors for.
const (
	symbols = "symbol"
	sectors = "sector"
)

// namesOf returns the name that each of d's symbols has in an embedding.
func namesOf(d model.Dataset, embedding string) []string {
	if embedding == sectors {
		return d.Sectors
	}
	return d.Symbols
}

// embed gives the model an embedding of each size that is not 0, for the names
// that occur in train. One more vector serves every other name.
func (m *Model) embed(train model.Dataset, symbolSize, sectorSize int) error {
	for _, e := range []nn.Embedding{{Name: symbols, Size: symbolSize}, {Name: sectors, Size: sectorSize}} {
		if e.Size == 0 {
			continue
		}
		names := namesOf(train, e.Name)
		if names == nil {
			return setting.Errorf("model."+e.Name+"_embedding", "the data name no %ss", e.Name)
		}
		met := make([]string, len(names))
		for _, row := range train.Rows {
			met[train.Symbol[row]] = names[train.Symbol[row]]
		}
		slices.Sort(met)
		met = slices.DeleteFunc(slices.Compact(met), func(name string) bool { return name == "" })
		e.Count = len(met) + 1
		m.Spec.Embeddings, m.Names = append(m.Spec.Embeddings, e), append(m.Names, met)
	}
	return nil
}

func (m *Model) validateNames() error {
	if len(m.Names) != len(m.Spec.Embeddings) {
		return fmt.Errorf("the network has %d embeddings, and names for %d", len(m.Spec.Embeddings), len(m.Names))
	}
	for k, e := range m.Spec.Embeddings {
		if e.Name != symbols && e.Name != sectors || e.Bag != 0 || len(m.Names[k]) != e.Count-1 || !slices.IsSorted(m.Names[k]) {
			return fmt.Errorf("the names of the %q embedding do not fit its %d vectors", e.Name, e.Count)
		}
	}
	return nil
}

// ids returns a function that writes a row's id in each embedding.
func (m *Model) ids(d model.Dataset) func(dst []float32, row int32) {
	bySymbol := make([][]int, len(m.Names))
	for k, known := range m.Names {
		for _, name := range namesOf(d, m.Spec.Embeddings[k].Name) {
			id, found := slices.BinarySearch(known, name)
			if !found {
				id = len(known)
			}
			bySymbol[k] = append(bySymbol[k], id)
		}
	}
	return func(dst []float32, row int32) {
		for k, ids := range bySymbol {
			if dst[k] = float32(len(m.Names[k])); ids != nil {
				dst[k] = float32(ids[d.Symbol[row]])
			}
		}
	}
}

// withUnseen sets the last vector of each embedding to the mean of the others,
// so that an unseen symbol is treated as a typical one.
func (m *Model) withUnseen(weights []float32) []float32 {
	for k, e := range m.Spec.Embeddings {
		vectors := m.Spec.Vectors(weights, k)
		seen, unseen := vectors[:len(vectors)-e.Size], vectors[len(vectors)-e.Size:]
		clear(unseen)
		for i, x := range seen {
			unseen[i%e.Size] += x / float32(e.Count-1)
		}
	}
	return weights
}

// Vector is what the networks learned of one symbol or sector.
type Vector struct {
	Of, Name string // "symbol" or "sector", and which
	// Values joins the vectors of all the seeds, each less its embedding's mean.
	// One seed's axes mean nothing to another, but likenesses carry over.
	Values     []float64
	Neighbours []Neighbour // the most alike first
}

// Neighbour is another name in the same embedding.
type Neighbour struct {
	Name   string
	Cosine float64 // of the angle between the vectors; 0 if either is 0
}

// Vectors returns the vector of each symbol and then each sector that the
// model learned one for, with up to that many neighbours.
func (m *Model) Vectors(neighbours int) (all []Vector) {
	for k, e := range m.Spec.Embeddings {
		list := make([]Vector, len(m.Names[k]))
		for id, name := range m.Names[k] {
			list[id] = Vector{Of: e.Name, Name: name}
			for _, weights := range m.Weights {
				vectors := m.Spec.Vectors(weights, k)
				for i, mean := range vectors[len(vectors)-e.Size:] {
					list[id].Values = append(list[id].Values, float64(vectors[id*e.Size+i]-mean))
				}
			}
		}
		for id := range list {
			list[id].Neighbours = nearest(list, id, neighbours)
		}
		all = append(all, list...)
	}
	return all
}

func nearest(list []Vector, to, most int) []Neighbour {
	x, others := list[to].Values, make([]Neighbour, 0, len(list))
	length := floats.Norm(x, 2)
	for id, v := range list {
		if id != to {
			others = append(others, Neighbour{v.Name, floats.Dot(x, v.Values) / cmp.Or(length*floats.Norm(v.Values, 2), 1)})
		}
	}
	slices.SortStableFunc(others, func(a, b Neighbour) int { return cmp.Compare(b.Cosine, a.Cosine) })
	return slices.Clone(others[:min(most, len(others))])
}
