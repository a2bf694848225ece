package feature

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/expr"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/market"
)

// Set is a list of features, ready to compute. It is safe for concurrent use,
// and applies to any frame that has its columns.
type Set struct {
	names       []string
	categorical []bool // nil if none is
	program     *expr.Program
	threads     int
}

// Compile returns the features that use lists: presets and expressions. A
// preset leaves out the features that need a column which f lacks; for an
// expression that is an error. A feature that is listed twice appears once.
func Compile(use []string, f *market.Frame) (*Set, error) { return compileSet(use, f, true) }

// CompileNumbers is [Compile] less the categories, for a learner that would take their codes for amounts.
func CompileNumbers(use []string, f *market.Frame) (*Set, error) { return compileSet(use, f, false) }

func compileSet(use []string, f *market.Frame, categories bool) (*Set, error) {
	if err := check(use); err != nil {
		return nil, err
	}
	columns := make([]string, len(f.Columns))
	for i, c := range f.Columns {
		columns[i] = c.Name
	}
	var names, texts []string
	var categorical []bool
	textOf := map[string]string{}
	for _, entry := range use {
		features, err := resolve(entry, columns)
		if err != nil {
			return nil, withKey(err)
		}
		for _, one := range features {
			category := isCategory(one.Text, columns)
			if category && !categories {
				continue
			}
			if text, taken := textOf[one.Name]; !taken {
				textOf[one.Name] = one.Text
				names, texts, categorical = append(names, one.Name), append(texts, one.Text), append(categorical, category)
			} else if text != one.Text {
				return nil, setting.Errorf(useKey, "two different features are named %s; write the column as col(%q)", one.Name, one.Name)
			}
		}
	}
	if len(names) == 0 {
		return nil, setting.Errorf(useKey, "a sector alone leaves nothing to learn from; add a preset such as \"compact\"")
	}
	if !slices.Contains(categorical, true) {
		categorical = nil
	}
	program, err := language.Compile(texts, columns)
	if missing, ok := errors.AsType[*expr.MissingColumnError](err); ok && strings.EqualFold(missing.Column, market.RawClose) {
		return nil, fmt.Errorf("%w. %s", err, TradedCloseAdvice)
	} else if err != nil {
		return nil, withKey(err)
	}
	return &Set{names: names, categorical: categorical, program: program}, nil
}

// isCategory reports whether an expression reads nothing but the sector, whose codes have no order.
func isCategory(text string, columns []string) bool {
	if !strings.Contains(strings.ToLower(text), market.Sector) {
		return false
	}
	program, err := language.Compile([]string{text}, columns)
	return err == nil && slices.Equal(program.Columns(), []string{market.Sector})
}

// resolve returns the features that one entry of the list stands for.
func resolve(entry string, columns []string) ([]expr.Named, error) {
	lacksColumn := func(text string) bool {
		_, err := language.Compile([]string{text}, columns)
		return errors.As(err, new(*expr.MissingColumnError))
	}
	if preset := presetNamed(entry); preset != nil {
		possible := slices.DeleteFunc(slices.Clone(preset), func(n expr.Named) bool { return lacksColumn(n.Text) })
		// Of several ways to one feature, the first that the data allows is taken.
		return slices.CompactFunc(possible, func(a, b expr.Named) bool { return a.Name == b.Name }), nil
	}
	if near := expr.Misspelt(entry, slices.Sorted(maps.Keys(presets))); near != "" && lacksColumn(entry) {
		return nil, setting.Errorf(useKey, "%q is neither a preset nor a column; did you mean %s?", entry, near)
	}
	return expr.Expand(entry, columns)
}

// On returns the same features, computed on so many threads. No value changes,
// but [Set.Stream] then visits different symbols at once.
func (s *Set) On(threads int) *Set {
	shared := *s
	shared.threads = threads
	return &shared
}

// Names returns the features' names. An expression's name is its text.
func (s *Set) Names() []string { return slices.Clone(s.names) }

// Categorical marks the features that name a category. It is nil if none does.
func (s *Set) Categorical() []bool { return slices.Clone(s.categorical) }

// CellBytes returns the memory that [Set.Matrix] takes for each cell.
func (s *Set) CellBytes() int { return 4*len(s.names) + 8*s.program.WholeColumns() }

// CellSteps returns about how many simple operations each cell takes.
func (s *Set) CellSteps() int {
	const sorting = 150
	return s.program.Steps() + sorting*s.program.WholeColumns()
}

// Columns returns the frame's columns that the features read, sorted.
func (s *Set) Columns() []string { return s.program.Columns() }

// Window returns the count of a symbol's bars that pass before every feature is
// defined, if no input is missing.
func (s *Set) Window() int { return s.program.Lookback() }

// Stream calls visit with each feature's values for each symbol, whose first
// cell is first. The values are read-only, and last only until visit returns.
func (s *Set) Stream(f *market.Frame, visit func(feature, first int, values []float64)) {
	table := expr.Table{
		Columns: make(map[string][]float64, len(f.Columns)),
		Starts:  f.Starts,
		Times:   f.Bars,
		Peers:   f.Universe(),
		Threads: s.threads,
		Clock:   func(bar int32) float64 { return float64(time.Unix(0, int64(f.Times[bar])).Unix()) },
	}
	for _, c := range f.Columns {
		table.Columns[c.Name] = c.Values
	}
	s.program.Run(table, visit)
}

// Values returns a slice for each feature, with a value for each cell.
func (s *Set) Values(f *market.Frame) [][]float64 {
	all := make([][]float64, len(s.names))
	for i := range all {
		all[i] = make([]float64, f.Cells())
	}
	s.Stream(f, func(feature, first int, values []float64) { copy(all[feature][first:], values) })
	return all
}

// Matrix returns the features of each cell in turn. A value that is too large
// for a float32 is undefined.
func (s *Set) Matrix(f *market.Frame) []float32 {
	width := len(s.names)
	matrix := make([]float32, f.Cells()*width)
	s.Stream(f, func(feature, first int, values []float64) {
		at := first*width + feature
		for _, x := range values {
			if x > math.MaxFloat32 || x < -math.MaxFloat32 {
				x = math.NaN()
			}
			matrix[at] = float32(x)
			at += width
		}
	})
	return matrix
}

// Volatility returns sigma() for each cell: the compact preset's estimate of
// the spread of one bar's log return. It is NaN for each symbol's first
// [VolatilityWindow] bars, and where it is 0.
func Volatility(f *market.Frame) []float64 { return volatility().Values(f)[0] }

// VolatilityWindow returns the count of bars that pass before [Volatility] is defined.
func VolatilityWindow() int { return volatility().Window() }

var volatility = sync.OnceValue(func() *Set {
	texts := []string{"where(sigma() > 0, sigma(), 0/0)"}
	program, err := language.Compile(texts, []string{market.Close})
	if err != nil {
		panic(err) // the text is fixed
	}
	return &Set{names: texts, program: program}
})
