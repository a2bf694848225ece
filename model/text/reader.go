package text

import (
	"errors"
	"fmt"
	"slices"

	"github.com/assay/assay/model"
	"github.com/assay/assay/model/corpus"
)

// The names of the features. Principal components follow them, from vector_1.
const (
	wordScore   = "text_score"
	vectorScore = "vector_score"
)

// Reader makes features of the text on a row's page. They are 0 where that is
// empty. It is plain data, and safe for concurrent use.
type Reader struct {
	Window int  `json:"window"` // bars on a page
	Reach  int  `json:"reach"`  // see [Learner]
	Sided  bool `json:"sided,omitempty"`

	Networks   []Network         `json:"networks,omitempty"` // one for each part, if there were words
	Reduction  *corpus.Reduction `json:"reduction,omitempty"`
	Directions [][]float32       `json:"directions,omitempty"` // one for each part, if there were vectors
}

// Features names what the reader adds to a row. A nil one adds nothing.
func (r *Reader) Features() (names []string) {
	if r != nil && r.Networks != nil {
		names = append(names, wordScore)
	}
	if r != nil && r.Reduction != nil {
		names = append(names, vectorScore)
		for k := range r.Reduction.Axes {
			names = append(names, fmt.Sprint("vector_", k+1))
		}
	}
	return names
}

// Params returns the most weights that one part fitted to labels. A nil reader has none.
func (r *Reader) Params() (most int) {
	if r == nil {
		return 0
	}
	for _, n := range r.Networks {
		most = max(most, len(n.Weights))
	}
	if r.Reduction != nil {
		most += len(r.Reduction.Mean)
	}
	return most
}

// Validate reports why a reader that came from a file cannot serve a model of that reach, if it cannot. A nil one can.
func (r *Reader) Validate(reach int) error {
	if r == nil {
		return nil
	}
	misfit := r.Window < 1 || r.Window > 1024 || r.Reach != reach || r.Networks != nil && len(r.Networks) != parts ||
		slices.ContainsFunc(r.Networks, func(n Network) bool { return !n.valid() })
	if r.Reduction != nil {
		misfit = misfit || len(r.Directions) != parts ||
			slices.ContainsFunc(slices.Concat(r.Directions, r.Reduction.Axes), func(axis []float32) bool { return len(axis) != len(r.Reduction.Mean) })
	}
	if misfit {
		return errors.New("the parts of its text reader do not fit together")
	}
	return nil
}

// Extend returns the rows with the reader's features after their own. Any vectors must be of the size that it learned from.
func (r *Reader) Extend(d model.Dataset) model.Dataset {
	rows := r.reached(d)
	extended := r.widen(d, rows)
	r.write(extended, rows, 0, parts)
	return extended
}

// reached returns the rows of the matrix that forecasts for the view read.
func (r *Reader) reached(d model.Dataset) (rows []int32) {
	first, marked := d.InWindows(r.Reach)
	for i, read := range marked {
		if read {
			rows = append(rows, first+int32(i))
		}
	}
	return rows
}

// widen returns d on a new matrix, which holds only some ascending rows, with room for the reader's features.
func (r *Reader) widen(d model.Dataset, rows []int32) model.Dataset {
	wide, added := d, r.Features()
	wide.Features, wide.Matrix = slices.Concat(d.Features, added), nil
	if d.Categorical != nil {
		wide.Categorical = slices.Concat(d.Categorical, make([]bool, len(added)))
	}
	if len(rows) > 0 {
		wide.Matrix = make([]float32, (int(rows[len(rows)-1])+1)*len(wide.Features))
	}
	for _, row := range rows {
		copy(wide.Row(row), d.Row(row))
	}
	return wide
}

// write fills in some rows of a widened matrix, with the mean of a range of the parts.
func (r *Reader) write(wide model.Dataset, rows []int32, from, to int) {
	c, own := wide.Text, len(wide.Features)-len(r.Features())
	if c == nil {
		return
	}
	// pool sums each row's page into some of its features. The first is a score, and so takes the row's side.
	pool := func(shelf *corpus.Shelf, period corpus.Period, column, width int, values []float32) {
		for _, row := range rows {
			page, features := shelf.Page(row, r.Window), wide.Row(row)
			each := share(page)
			for entry := range page.Entries() {
				corpus.AddScaled(features[column:][:width], each, values[period.Place(entry)*width:])
			}
			features[column] *= r.side(features[:own]) / float32(to-from)
		}
	}
	if r.Networks != nil && c.Passages != nil {
		period := c.Passages.PeriodOf(rows, r.Window)
		scores, entries := make([]float32, len(period.Entries)), c.Passages.ReadBy(rows, r.Window)
		for _, n := range r.Networks[from:to] {
			n.addScores(scores, c, period, entries)
		}
		pool(c.Passages, period, own, 1, scores)
	}
	if r.Reduction != nil && c.Vectors != nil {
		width, period := 1+len(r.Reduction.Axes), c.Vectors.PeriodOf(rows, r.Window)
		pool(c.Vectors, period, len(wide.Features)-width, width, r.coordinates(c, period, c.Vectors.ReadBy(rows, r.Window), r.Directions[from:to]))
	}
}

// coordinates returns, for each of the period's vectors, room for its length along
// the directions' sum and then along each axis. Only some entries are filled in.
func (r *Reader) coordinates(c *corpus.Corpus, period corpus.Period, entries []int32, directions [][]float32) []float32 {
	sum, width := make([]float32, len(r.Reduction.Mean)), 1+len(r.Reduction.Axes)
	for _, d := range directions {
		corpus.AddScaled(sum, 1, d)
	}
	values, origin := make([]float32, len(period.Entries)*width), corpus.Dot(r.Reduction.Mean, sum)
	for _, entry := range entries {
		own := values[period.Place(entry)*width:]
		own[0] = corpus.Dot(c.Vector(entry), sum) - origin
		r.Reduction.Project(own[1:], c, entry)
	}
	return values
}

// side returns what turns the market's move into a row's outcome, and back: 1, or a position's side.
func (r *Reader) side(features []float32) float32 {
	if r.Sided && features[len(features)-1] < 0 {
		return -1
	}
	return 1
}
