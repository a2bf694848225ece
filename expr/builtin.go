package expr

import (
	"go/token"
	"math"

	"gonum.org/v1/gonum/floats"
)

var (
	oneValue  = []Param{Value("x", "")}
	twoValues = []Param{Value("a", ""), Value("b", "")}
)

var builtins = []Function{
	{Name: "abs", Params: oneValue, Doc: "Size without sign.",
		Kernel: func(c *Call) { c.Map(math.Abs) }},
	{Name: "sign", Params: oneValue, Doc: "-1, 0 or 1.",
		Kernel: func(c *Call) { c.Map(func(x float64) float64 { return truth(x > 0, x, x) - truth(x < 0, x, x) }) }},
	{Name: "sqrt", Params: oneValue, Doc: "Square root; undefined below 0.",
		Kernel: func(c *Call) { c.Map(math.Sqrt) }},
	{Name: "log", Params: oneValue, Doc: "Natural logarithm; undefined at 0 and below.",
		Kernel: func(c *Call) { c.Map(math.Log) }},
	{Name: "exp", Params: oneValue, Doc: "e to the power x.",
		Kernel: func(c *Call) { c.Map(math.Exp) }},
	{Name: "pow", Params: twoValues, Doc: "a to the power b.",
		Kernel: func(c *Call) { c.Map2(func(a, b float64) float64 { return math.Pow(a, b) + taint(a, b) }) }},
	{Name: "min", Params: twoValues, Doc: "The smaller of a and b.",
		Kernel: func(c *Call) { c.Map2(func(a, b float64) float64 { return min(a, b) }) }},
	{Name: "max", Params: twoValues, Doc: "The larger of a and b.",
		Kernel: func(c *Call) { c.Map2(func(a, b float64) float64 { return max(a, b) }) }},
	{Name: "clip", Params: []Param{Value("x", ""), Value("least", ""), Value("most", "")},
		Doc: "x, held between least and most.", Kernel: func(c *Call) { c.Map3(clip) }},
	{Name: "ratio", Params: []Param{Value("a", ""), Value("b", ""), Value("otherwise", "0")},
		Doc: "a / b, or otherwise where b is 0.", Kernel: func(c *Call) { c.Map3(ratio) }},
	{Name: "where", Params: []Param{Value("condition", ""), Value("a", ""), Value("b", "")},
		Doc: "a where the condition holds, b where it does not.", Kernel: func(c *Call) { c.Map3(where) }},
	{Name: "coalesce", Params: twoValues, Doc: "a, or b where a is undefined.",
		Kernel: func(c *Call) { c.Map2(coalesce) }},
}

// operators holds the binary operators. The unary ones are written with them.
var operators = map[token.Token]*Function{
	token.ADD: operator(func(c *Call) { floats.AddTo(c.Out, c.In[0], c.In[1]) }),
	token.SUB: operator(func(c *Call) { floats.SubTo(c.Out, c.In[0], c.In[1]) }),
	token.MUL: operator(func(c *Call) { floats.MulTo(c.Out, c.In[0], c.In[1]) }),
	token.QUO: operator(func(c *Call) { floats.DivTo(c.Out, c.In[0], c.In[1]) }),
	token.REM: operator(func(c *Call) { c.Map2(math.Mod) }),

	token.LSS: operator(func(c *Call) { c.Map2(func(a, b float64) float64 { return truth(a < b, a, b) }) }),
	token.LEQ: operator(func(c *Call) { c.Map2(func(a, b float64) float64 { return truth(a <= b, a, b) }) }),
	token.GTR: operator(func(c *Call) { c.Map2(func(a, b float64) float64 { return truth(a > b, a, b) }) }),
	token.GEQ: operator(func(c *Call) { c.Map2(func(a, b float64) float64 { return truth(a >= b, a, b) }) }),
	token.EQL: operator(func(c *Call) { c.Map2(func(a, b float64) float64 { return truth(a == b, a, b) }) }),
	token.NEQ: operator(func(c *Call) { c.Map2(func(a, b float64) float64 { return truth(a != b, a, b) }) }),

	token.LAND: operator(func(c *Call) { c.Map2(func(a, b float64) float64 { return truth(a != 0 && b != 0, a, b) }) }),
	token.LOR:  operator(func(c *Call) { c.Map2(func(a, b float64) float64 { return truth(a != 0 || b != 0, a, b) }) }),
}

func operator(kernel func(*Call)) *Function { return &Function{Params: twoValues, Kernel: kernel} }

// Map sets each output to f of the input. The compiler inlines both Map and f
// into a kernel, as it does for Map2 and Map3.
func (c *Call) Map(f func(x float64) float64) {
	out := c.Out
	for i, x := range c.In[0][:len(out)] {
		out[i] = f(x)
	}
}

// Map2 sets each output to f of the two inputs.
func (c *Call) Map2(f func(a, b float64) float64) {
	out := c.Out
	a, b := c.In[0][:len(out)], c.In[1][:len(out)]
	for i := range out {
		out[i] = f(a[i], b[i])
	}
}

// Map3 sets each output to f of the three inputs.
func (c *Call) Map3(f func(a, b, c float64) float64) {
	out := c.Out
	x, y, z := c.In[0][:len(out)], c.In[1][:len(out)], c.In[2][:len(out)]
	for i := range out {
		out[i] = f(x[i], y[i], z[i])
	}
}

// taint returns 0, or NaN if a or b is undefined.
func taint(a, b float64) float64 { return (a - a) + (b - b) }

// truth returns the outcome of a test of a and b as a number.
func truth(holds bool, a, b float64) float64 {
	n := 0
	if holds {
		n = 1
	}
	return float64(n) + taint(a, b)
}

func clip(x, least, most float64) float64 {
	if x >= least && x <= most {
		return x
	}
	return min(max(x, least), most)
}

func ratio(a, b, otherwise float64) float64 {
	if b == 0 {
		return otherwise + taint(a, b)
	}
	return a / b
}

func where(condition, a, b float64) float64 {
	switch {
	case math.IsNaN(condition):
		return condition
	case condition != 0:
		return a
	default:
		return b
	}
}

func coalesce(a, b float64) float64 {
	if math.IsNaN(a) {
		return b
	}
	return a
}
