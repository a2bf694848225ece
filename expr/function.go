package expr

import (
	"fmt"
	"slices"
	"strings"
)

// The limits on an expression.
const (
	maxLength = 4096    // bytes
	maxDepth  = 200     // operators, calls and brackets inside one another
	MaxWindow = 100_000 // rows
)

// Reach says which rows a function's kernel is given.
type Reach uint8

// The reaches.
const (
	// Row kernels get any stretch of rows, and treat each on its own.
	Row Reach = iota
	// Past kernels get the rows of one group at which all their series are
	// defined. The result is undefined at the other rows.
	Past
	// Shift kernels get every row of one group, defined or not.
	Shift
	// Across kernels get the defined values of their first series at one time,
	// for the rows that agree in their second.
	Across
)

// Function defines one function of a language, by a Formula or by a Kernel.
type Function struct {
	Name   string
	Params []Param
	Doc    string // without one, the function is only for other functions' formulas

	// Formula is an expression over the parameters. It may also call clock(),
	// which is each row's [Table.Clock].
	Formula string

	Kernel func(*Call)
	Reach  Reach
	// Warmup is the count of leading rows for which a Past or Shift kernel has
	// no value, as an expression over the constant parameters.
	Warmup string
}

// Param is a parameter of a function.
type Param struct {
	name     string
	fallback string // the expression that stands in for a missing argument
	series   bool
	constant bool
	whole    bool
	min, max float64
}

// Value is a parameter that takes any expression. It is required unless it has
// a fallback.
func Value(name, fallback string) Param { return Param{name: name, fallback: fallback} }

// Series is a parameter that takes an expression that varies by row. A call may
// leave out all of a function's series, and they are then the given columns.
func Series(name, column string) Param { return Param{name: name, fallback: column, series: true} }

// Window is a parameter that takes a constant count of rows, from least to most.
func Window(name string, usual, least, most int) Param {
	p := Number(name, float64(usual), float64(least), float64(most))
	p.whole = true
	return p
}

// Number is a parameter that takes a constant from least to most.
func Number(name string, usual, least, most float64) Param {
	return Param{name: name, fallback: fmt.Sprint(usual), constant: true, min: least, max: most}
}

// Usage shows how to call the function, with its defaults: "sma(x=close, n=20)".
func (f *Function) Usage() string {
	params := make([]string, len(f.Params))
	for i, p := range f.Params {
		params[i] = p.name
		if p.fallback != "" && p.fallback != p.name {
			params[i] += "=" + p.fallback
		}
	}
	return f.Name + "(" + strings.Join(params, ", ") + ")"
}

// seriesCount returns the number of series that the parameters start with.
func (f *Function) seriesCount() int {
	if n := slices.IndexFunc(f.Params, func(p Param) bool { return !p.series }); n >= 0 {
		return n
	}
	return len(f.Params)
}

// Call is one piece of work for a kernel, which must set all of Out past its
// warm-up, and leave In as it is. Out is longer than the warm-up.
type Call struct {
	Out     []float64
	In      [][]float64 // the values and series, each as long as Out
	Numbers []float64   // the constants
	Peers   int         // for an Across kernel, how many of the first values set the standard; at least 1

	spare []buffer
	lent  int
}

// Int returns the i-th constant as a whole number.
func (c *Call) Int(i int) int { return int(c.Numbers[i]) }

// Scratch lends n values, of any content, until the kernel returns.
func (c *Call) Scratch(n int) []float64 {
	if c.lent == len(c.spare) {
		c.spare = append(c.spare, nil)
	}
	c.lent++
	return c.spare[c.lent-1].resize(n)
}

type buffer []float64

func (b *buffer) resize(n int) []float64 {
	if cap(*b) < n {
		*b = make(buffer, n, max(n, cap(*b)+cap(*b)/4))
	}
	return (*b)[:n]
}

// Language is a set of functions.
type Language struct {
	interpret Interpreter // nil if columns hold only numbers
	listed    []*Function
	byName    map[string]*Function
}

// NewLanguage returns the language of the built-in functions and the given ones.
func NewLanguage(functions ...Function) *Language {
	l := &Language{byName: map[string]*Function{}}
	for _, f := range slices.Concat(builtins, acrossFunctions, functions) {
		l.byName[f.Name] = &f
		if f.Doc != "" {
			l.listed = append(l.listed, &f)
		}
	}
	return l
}

// Functions returns the functions that an expression may call, in order of definition.
func (l *Language) Functions() []Function {
	functions := make([]Function, len(l.listed))
	for i, f := range l.listed {
		functions[i] = *f
	}
	return functions
}

func (l *Language) names() []string {
	names := []string{"col", "cols"}
	for _, f := range l.listed {
		names = append(names, f.Name)
	}
	return names
}
