package study

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/split"
)

// MaxTrials is the largest search that a study may run.
const MaxTrials = 2000

// Search is the [search] table of a study. Each variant, with each combination
// of the grid's values, is a trial.
type Search struct {
	Grid     map[string][]any // the values to try for each dotted key
	Variants []Variant
	Budget   int // try only this many, drawn at random from the study's seed; 0 for all
}

// Variant is a named set of changes to the study.
type Variant struct {
	Name    string
	Changes map[string]any // by dotted key
}

// Trial is one combination of settings.
type Trial struct {
	Name  string // what sets it apart; empty if there is no search
	Study Study  // with no search of its own
}

func (s *Search) assign(key string, value any) error {
	switch table, isTable := value.(map[string]any); {
	case isTable:
		return eachEntry(key, table, s.assign)
	case key == "budget":
		n, ok := value.(int64)
		if !ok {
			return setting.Errorf("search.budget", "give a whole number of trials")
		}
		s.Budget = int(n)
		return nil
	case key == "variants":
		return s.assignVariants(value)
	}
	values, ok := value.([]any)
	if !ok {
		return setting.Errorf("search."+key, `give a list of values to try, as in "model.l2" = [0.003, 0.01]`)
	}
	grid := map[string][]any{}
	maps.Copy(grid, s.Grid)
	grid[key], s.Grid = values, grid
	return nil
}

func (s *Search) assignVariants(value any) error {
	list, _ := value.([]any)
	s.Variants = nil
	for i, item := range list {
		table, ok := item.(map[string]any)
		if !ok {
			break
		}
		v := Variant{Name: fmt.Sprintf("variant %d", i+1), Changes: map[string]any{}}
		var note func(key string, value any) error
		note = func(key string, value any) error {
			if nested, ok := value.(map[string]any); ok {
				return eachEntry(key, nested, note)
			} else if key == "name" {
				v.Name = fmt.Sprint(value)
			} else {
				v.Changes[key] = value
			}
			return nil
		}
		_ = note("", table) // note never fails
		s.Variants = append(s.Variants, v)
	}
	if list == nil || len(s.Variants) < len(list) {
		return setting.Errorf("search.variants", "write each variant as a [[search.variants]] table")
	}
	return nil
}

// table returns the search as assign reads it.
func (s Search) table() map[string]any {
	table := map[string]any{}
	for key, values := range s.Grid {
		table[key] = values
	}
	if s.Budget != 0 {
		table["budget"] = s.Budget
	}
	var variants []map[string]any
	for _, v := range s.Variants {
		entry := map[string]any{"name": v.Name}
		maps.Copy(entry, v.Changes)
		variants = append(variants, entry)
	}
	if variants != nil {
		table["variants"] = variants
	}
	return table
}

// Trials returns the checked trials of the study: just one if it has no search.
func (s Study) Trials() ([]Trial, error) {
	search := s.Search
	s.Search = Search{}
	if err := cmp.Or(s.validateStages(), setting.Between("search.budget", search.Budget, 0, MaxTrials)); err != nil {
		return nil, err
	}
	axes, err := search.axes()
	if err != nil {
		return nil, err
	}
	choices, err := choose(axes, search.Budget, uint64(s.Seed))
	if err != nil {
		return nil, err
	}
	trials := make([]Trial, len(choices))
	for i, choice := range choices {
		var names []string
		trials[i].Study = s
		for a, option := range choice {
			names = append(names, axes[a][option].Name)
			if err := trials[i].Study.vary(axes[a][option]); err != nil {
				return nil, fmt.Errorf("in [search], %w", err)
			}
		}
		trials[i].Name = strings.Join(names, ", ")
		if err := trials[i].Study.validateStages(); err != nil {
			return nil, fmt.Errorf("in [search], %w", err)
		}
	}
	return trials, nil
}

// axes returns the variants and each key of the grid as lists of options.
func (s Search) axes() (axes [][]Variant, err error) {
	if len(s.Variants) > 0 {
		axes = append(axes, s.Variants)
	}
	for _, key := range slices.Sorted(maps.Keys(s.Grid)) {
		var options []Variant
		for _, value := range s.Grid[key] {
			text := strings.ReplaceAll(format(reflect.ValueOf(value)), "'", "")
			options = append(options, Variant{key + "=" + text, map[string]any{key: value}})
		}
		if options == nil {
			return nil, setting.Errorf("search."+key, "the list is empty; give at least one value")
		}
		axes = append(axes, options)
	}
	return axes, nil
}

// choose returns an option on each axis for each trial, in the grid's order.
func choose(axes [][]Variant, budget int, seed uint64) ([][]int, error) {
	const largestGrid = 1 << 60
	size := 1
	for _, options := range axes {
		if size > largestGrid/len(options) {
			return nil, setting.Errorf("search", "the grid is too large even to sample; give fewer values")
		}
		size *= len(options)
	}
	if budget == 0 && size > MaxTrials {
		return nil, setting.Errorf("search", "%d trials pass the limit of %d; give fewer values, or set search.budget to sample them", size, MaxTrials)
	}
	picked := map[int]bool{}
	for rng := rand.New(rand.NewPCG(seed, 0)); len(picked) < min(cmp.Or(budget, size), size); {
		picked[rng.IntN(size)] = true
	}
	var choices [][]int
	for _, n := range slices.Sorted(maps.Keys(picked)) {
		choice := make([]int, len(axes))
		for a, options := range slices.Backward(axes) {
			choice[a], n = n%len(options), n/len(options)
		}
		choices = append(choices, choice)
	}
	return choices, nil
}

// vary applies changes that leave trials comparable: the same data, costs and test dates.
func (s *Study) vary(v Variant) error {
	return eachEntry("", v.Changes, func(key string, value any) error {
		kind, costs := s.Split.Kind, s.Trade.Costs
		if err := s.assign(key, value); err != nil {
			return err
		}
		windows := []string{split.Expanding, split.Rolling}
		switch table, _, _ := strings.Cut(key, "."); {
		case table == "features", table == "label", table == "model", table == "text", key == "split.train",
			table == "trade" && reflect.DeepEqual(costs, s.Trade.Costs) && key != "trade.cost_bps",
			key == "split.kind" && slices.Contains(windows, kind) && slices.Contains(windows, s.Split.Kind):
			return nil
		}
		return setting.Errorf(key, "this cannot be searched, since all trials share their data, costs, test dates, seed and verdict; "+
			"search features, label, model, text, positions, split.train, or split.kind between expanding and rolling")
	})
}
