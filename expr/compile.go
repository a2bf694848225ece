package expr

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"math"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/setting"
)

// Check reports what is wrong with an expression whatever the table's columns.
// Its errors are setting errors.
func (l *Language) Check(text string) error {
	s, err := parse(text)
	if err != nil {
		return err
	}
	if _, _, err := s.cutAtCols(); err != nil {
		return err
	}
	c := compiler{language: l, graph: graph{}, checking: true}
	_, err = c.compile(s)
	return err
}

// Compile returns a program that computes the expressions from the named
// columns. Any cols in them must have gone through [Expand]. An error is a
// setting error or a [*MissingColumnError].
func (l *Language) Compile(texts, columns []string) (*Program, error) {
	c := compiler{language: l, graph: graph{}, columns: columns, spellings: spellingsOf(columns)}
	outputs := make([]*node, len(texts))
	for i, text := range texts {
		s, err := parse(text)
		if err != nil {
			return nil, err
		}
		if outputs[i], err = c.compile(s); err != nil {
			return nil, err
		}
	}
	return newProgram(outputs), nil
}

// compiler turns syntax into nodes of one graph.
type compiler struct {
	language  *Language
	graph     graph
	columns   []string
	spellings spellings
	checking  bool // any column may exist
	source    *source
}

// scope is where in an expression the compiler stands.
type scope struct {
	depth     int
	site      token.Pos        // in a function's own text: the user's call that led there
	arguments map[string]*node // and that function's parameters
}

func (c *compiler) compile(s *source) (*node, error) {
	c.source = s
	return c.expression(s.root, scope{})
}

func (c *compiler) errorAt(pos token.Pos, in scope, format string, args ...any) error {
	return c.source.errorAt(c.source.offset(cmp.Or(in.site, pos)), format, args...)
}

func (c *compiler) expression(e ast.Expr, in scope) (*node, error) {
	if in.depth++; in.depth > maxDepth {
		return nil, c.errorAt(e.Pos(), in, "the expression is nested more than %d deep; split it up", maxDepth)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return c.expression(e.X, in)
	case *ast.BasicLit:
		value, err := strconv.ParseFloat(e.Value, 64)
		if e.Kind == token.STRING {
			return nil, c.errorAt(e.Pos(), in, "text is not a value; write col(%s) for a column", e.Value)
		} else if err != nil {
			return nil, c.errorAt(e.Pos(), in, "%s is not a usable decimal number", e.Value)
		}
		return c.graph.constant(value), nil
	case *ast.Ident:
		return c.name(e, in)
	case *ast.UnaryExpr:
		// -x is 0 - x, +x is 0 + x, and !x is 0 == x.
		op := map[token.Token]token.Token{token.SUB: token.SUB, token.ADD: token.ADD, token.NOT: token.EQL}[e.Op]
		return c.operation(op, e.OpPos, &ast.BasicLit{ValuePos: e.OpPos, Kind: token.INT, Value: "0"}, e.X, in)
	case *ast.BinaryExpr:
		if left, ok := e.X.(*ast.BinaryExpr); ok && compares(e.Op) && compares(left.Op) {
			return nil, c.errorAt(e.OpPos, in, "comparisons do not chain; write a < x && x < b")
		}
		if n, err := c.comparison(e, in); n != nil || err != nil {
			return n, err
		}
		return c.operation(e.Op, e.OpPos, e.X, e.Y, in)
	case *ast.CallExpr:
		return c.call(e, in)
	default:
		return nil, c.errorAt(e.Pos(), in, `expected a number, a column or a function; write an unusual name as col("a.b")`)
	}
}

func compares(op token.Token) bool { return op.Precedence() == token.EQL.Precedence() }

func (c *compiler) expressions(list []ast.Expr, in scope) ([]*node, error) {
	nodes := make([]*node, len(list))
	for i, e := range list {
		var err error
		if nodes[i], err = c.expression(e, in); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (c *compiler) operation(op token.Token, pos token.Pos, x, y ast.Expr, in scope) (*node, error) {
	if operators[op] == nil {
		return nil, c.errorAt(pos, in, "this is not an operator; use + - * / %% < <= > >= == != && || !")
	}
	operands, err := c.expressions([]ast.Expr{x, y}, in)
	if err != nil {
		return nil, err
	}
	return c.graph.call(operators[op], operands, nil, 0), nil
}

func (c *compiler) name(e *ast.Ident, in scope) (*node, error) {
	if argument := in.arguments[e.Name]; argument != nil {
		return argument, nil
	}
	n, err := c.column(e.Name, e.Pos(), in)
	if f := c.function(e.Name, in); err != nil && f != nil && c.spellings.find(e.Name) == nil {
		return nil, c.errorAt(e.Pos(), in, "%s is a function, not a column, and needs brackets: %s", e.Name, f.Usage())
	}
	return n, err
}

func (c *compiler) column(name string, pos token.Pos, in scope) (*node, error) {
	switch found := c.spellings.find(name); {
	case c.checking:
		return c.graph.column(name), nil
	case len(found) == 0:
		return nil, &MissingColumnError{c.source.text, name, c.columns}
	case len(found) > 1:
		return nil, c.errorAt(pos, in, "%s could be any of the columns %q; match the letter case of one", name, found)
	default:
		_, err := c.interpret(Use{Column: found[0]})
		return c.graph.column(found[0]), err
	}
}

// function returns the named function, or nil if there is none in this scope.
func (c *compiler) function(name string, in scope) *Function {
	if f := c.language.byName[strings.ToLower(name)]; f != nil && (f.Doc != "" || in.site.IsValid()) {
		return f
	}
	return nil
}

func (c *compiler) call(e *ast.CallExpr, in scope) (*node, error) {
	name := calledName(e)
	switch {
	case name == "" || e.Ellipsis.IsValid():
		return nil, c.errorAt(e.Lparen, in, "expected a call such as f(a, b); is an operator missing?")
	case name == "clock" && in.site.IsValid():
		return c.graph.clock(), nil
	case name == "cols" && !c.checking:
		return nil, c.errorAt(e.Pos(), in, "cols stands for many values, and only one fits here; use col")
	case name == "col" || name == "cols":
		column, err := c.source.quotedArgument(e)
		if err != nil {
			return nil, err
		}
		return c.column(column, e.Pos(), in)
	}
	f := c.function(name, in)
	if f == nil {
		return nil, c.errorAt(e.Pos(), in, "there is no function %s; the nearest is %s", name, setting.Nearest(name, c.language.names()))
	}
	arguments, err := c.bind(f, e, in)
	if err != nil {
		return nil, err
	}
	inside := scope{site: cmp.Or(in.site, e.Pos()), arguments: arguments}
	if f.Formula != "" {
		return c.definition(f.Formula, inside)
	}
	warmup, err := c.definition(cmp.Or(f.Warmup, "0"), inside)
	if err != nil {
		return nil, err
	}
	var inputs []*node
	var numbers []float64
	for _, p := range f.Params {
		if argument := arguments[p.name]; p.constant {
			numbers = append(numbers, argument.value)
		} else {
			inputs = append(inputs, argument)
		}
	}
	return c.graph.call(f, inputs, numbers, int(warmup.value)), nil
}

// definition compiles a piece of a function's own text.
func (c *compiler) definition(text string, in scope) (*node, error) {
	s, err := parse(text)
	if err != nil {
		return nil, err
	}
	return c.expression(s.root, in)
}

// bind returns a call's value for each parameter.
func (c *compiler) bind(f *Function, e *ast.CallExpr, in scope) (map[string]*node, error) {
	given, err := c.expressions(e.Args, in)
	if err != nil {
		return nil, err
	}
	omitted := 0
	if len(given) == 0 || given[0].kind == constantNode {
		omitted = f.seriesCount()
	} else if len(given) < f.seriesCount() {
		return nil, c.errorAt(e.Rparen, in, "give all the series of %s, or none", f.Usage())
	}
	if extra := len(f.Params) - omitted; len(given) > extra {
		return nil, c.errorAt(e.Args[extra].Pos(), in, "too many arguments, or out of order, for %s", f.Usage())
	}
	arguments := make(map[string]*node, len(f.Params))
	for i, p := range f.Params {
		switch at := i - omitted; {
		case at >= 0 && at < len(given):
			if problem := p.refusal(given[at], f.Reach); problem != "" {
				return nil, c.errorAt(e.Args[at].Pos(), in, "in %s, %s %s", f.Usage(), p.name, problem)
			}
			arguments[p.name] = given[at]
		case p.fallback == "":
			return nil, c.errorAt(e.Rparen, in, "%s needs a value for %s", f.Usage(), p.name)
		default:
			if arguments[p.name], err = c.definition(p.fallback, scope{site: cmp.Or(in.site, e.Pos())}); err != nil {
				return nil, err
			}
		}
	}
	return arguments, nil
}

// refusal says why the argument does not suit the parameter, or is empty.
func (p Param) refusal(argument *node, reach Reach) string {
	constant, value := argument.kind == constantNode, argument.value
	switch {
	case !p.constant && constant && (p.series || reach != Row):
		return "must be a series, not a number"
	case !p.constant:
		return ""
	case !constant:
		return "must be a fixed number"
	case p.whole && value < 0:
		return "must not be negative: nothing can look ahead"
	case p.whole && value != math.Trunc(value):
		return "must be a whole number"
	case !(value >= p.min && value <= p.max):
		return fmt.Sprintf("must be from %v to %v", p.min, p.max)
	default:
		return ""
	}
}
