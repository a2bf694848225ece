package text

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/model/corpus"
	"github.com/assay/assay/nn"
)

const (
	batch        = 64
	learningRate = 0.02
	decay        = 0.001
)

// Network scores a passage: it sums the vectors of the terms that it knows, and
// passes that through one hidden layer. With no biases, a passage that has none scores 0.
type Network struct {
	Terms   []string  `json:"terms"` // in the order of their hashes; there may be none
	Size    int       `json:"size"`
	Weights []float32 `json:"weights"` // laid out as package nn describes
}

// spec describes the network, for bags of up to that many terms. Its one input is always 0.
func (n Network) spec(bag int) nn.Spec {
	return nn.Spec{
		Inputs: 1, Hidden: []int{n.Size}, Activation: nn.Tanh, NoBias: true,
		Embeddings: []nn.Embedding{{Name: "term", Count: len(n.Terms), Size: n.Size, Bag: bag}},
	}
}

func (n Network) valid() bool {
	return len(n.Terms) == 0 || n.spec(1).Validate(batch) == nil && len(n.Weights) == n.spec(1).Params()
}

// train fits a network to what followed the passages.
func (l Learner) train(ctx context.Context, c *corpus.Corpus, lessons []lesson, seed uint64) (Network, error) {
	n := Network{Size: l.Settings.Size}
	for _, term := range l.screen(c, lessons) {
		n.Terms = append(n.Terms, term.Text)
	}
	if n.Terms == nil {
		return n, ctx.Err()
	}
	bags, known := n.bags(c, len(lessons), func(i int) int32 { return lessons[i].entry })
	network, examples := n.upload(bags, func(i int) (target, weight float32) {
		one := lessons[known[i]]
		return one.result / one.weight, one.weight
	})
	// The vectors start at 0, so the output's weights must not: nothing would move.
	random := rand.New(rand.NewPCG(seed, 0))
	n.Weights = n.spec(1).Init(random)
	for i := range n.Size {
		n.Weights[len(n.Weights)-1-i] = float32(random.NormFloat64() / math.Sqrt(float64(n.Size)))
	}
	_, err := network.Train(ctx, n.Weights, examples, nn.Options{
		Optimizer: nn.Adam{Rate: learningRate}, Schedule: nn.Schedule{Cosine: true}, Epochs: l.Settings.Epochs, L2: decay, Seed: random.Uint64(),
	})
	if err != nil {
		return n, fmt.Errorf("the text network: %w", err)
	}
	return n, nil
}

// bags returns the places among the network's terms of those in each of some
// passages, and which passages those are: the ones that have none are left out.
func (n Network) bags(c *corpus.Corpus, count int, entry func(i int) int32) (bags [][]float32, known []int) {
	var maybe [1 << 14]bool // spares nearly every term the search
	hashes := make([]uint32, len(n.Terms))
	for i, term := range n.Terms {
		hashes[i] = corpus.Hash(term)
		maybe[hashes[i]%uint32(len(maybe))] = true
	}
	var places []float32
	for i := range count {
		first := len(places)
		for _, hash := range c.Passage(entry(i)).Hashes {
			if !maybe[hash%uint32(len(maybe))] {
				continue
			}
			if at, found := slices.BinarySearch(hashes, hash); found {
				places = append(places, float32(at))
			}
		}
		if len(places) > first {
			bags, known = append(bags, places[first:]), append(known, i)
		}
	}
	return bags, known
}

// upload makes an example of each bag.
func (n Network) upload(bags [][]float32, label func(i int) (target, weight float32)) (*nn.Network, *nn.Table) {
	widest := 1
	for _, bag := range bags {
		widest = max(widest, len(bag))
	}
	network, err := nn.New(n.spec(widest), batch, 1)
	if err != nil {
		panic("text: the network is not valid: " + err.Error())
	}
	return network, network.NewTable(len(bags), func(i int, inputs []float32) (target, weight float32) {
		inputs[0] = 0
		for j := 1 + copy(inputs[1:], bags[i]); j < len(inputs); j++ {
			inputs[j] = -1
		}
		return label(i)
	})
}

func (n Network) predict(bags [][]float32) []float32 {
	if len(bags) == 0 {
		return nil
	}
	network, table := n.upload(bags, func(int) (_, _ float32) { return 0, 0 })
	return network.Predict(n.Weights, table)
}

// addScores adds the network's score to that of each of some of a period's passages.
func (n Network) addScores(scores []float32, c *corpus.Corpus, period corpus.Period, entries []int32) {
	if len(n.Terms) == 0 {
		return
	}
	bags, known := n.bags(c, len(entries), func(i int) int32 { return entries[i] })
	for i, score := range n.predict(bags) {
		scores[period.Place(entries[known[i]])] += score
	}
}

// Leaning is the score of a passage in which the reader knows just one term.
type Leaning struct {
	Term  string
	Score float64
}

// Leanings lists the terms that most of the reader's networks know, the strongest first.
func (r *Reader) Leanings() []Leaning {
	sums, counts := map[string]float64{}, map[string]int{}
	for _, n := range r.Networks {
		bags := make([][]float32, len(n.Terms))
		for i := range bags {
			bags[i] = []float32{float32(i)}
		}
		for i, score := range n.predict(bags) {
			sums[n.Terms[i]] += float64(score) / parts
			counts[n.Terms[i]]++
		}
	}
	var list []Leaning
	for _, term := range slices.Sorted(maps.Keys(sums)) {
		if 2*counts[term] > parts {
			list = append(list, Leaning{term, sums[term]})
		}
	}
	slices.SortStableFunc(list, func(a, b Leaning) int { return cmp.Compare(math.Abs(b.Score), math.Abs(a.Score)) })
	return list
}
