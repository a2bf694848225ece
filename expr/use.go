package expr

import (
	"go/ast"
	"go/token"
	"strconv"
)

// Use is one mention of a column, and what it is directly compared with there.
type Use struct {
	Column  string
	With    Operand
	Text    string  // the word, or the other column
	Number  float64 // 15% is 0.15
	Ordered bool    // the comparison is < <= > or >=
}

// Operand is the sort of thing that a column is compared with.
type Operand uint8

// The operands.
const (
	Nothing     Operand = iota // the column serves as a number, or as true and false
	Plain                      // 15
	Percent                    // 15%
	Quoted                     // "Energy"
	Bare                       // AA, where no column has that name
	OtherColumn                // the two columns each get a Use
)

// An Interpreter knows what columns hold. It refuses a use that makes no sense
// and, for a Quoted or Bare word, returns the number that stands for it in the column.
type Interpreter func(Use) (float64, error)

// Interpreting returns a language like l in which a column can be compared with
// a word. Compile asks interpret about every use of a column; Check never does.
func (l *Language) Interpreting(interpret Interpreter) *Language {
	wider := *l
	wider.interpret = interpret
	return &wider
}

// comparison compiles the comparison of a column with a word, a number or
// another column. For anything else it returns nil.
func (c *compiler) comparison(e *ast.BinaryExpr, in scope) (*node, error) {
	if c.language.interpret == nil || !compares(e.Op) || in.site.IsValid() {
		return nil, nil
	}
	sides := [2]Use{c.operand(e.X), c.operand(e.Y)}
	if sides[0].With == Nothing || sides[1].With == Nothing || sides[0].With != OtherColumn && sides[1].With != OtherColumn {
		if sides[0].With == Bare && sides[1].With != Nothing { // say which column is missing, not that text is no value
			return c.column(sides[0].Text, e.Pos(), in)
		}
		return nil, nil
	}
	operands := make([]*node, 2)
	for i, side := range sides {
		if side.With != OtherColumn {
			continue
		}
		use := sides[1-i]
		use.Column, use.Ordered = side.Text, e.Op != token.EQL && e.Op != token.NEQ
		value, err := c.interpret(use)
		if err != nil {
			return nil, err
		}
		operands[i] = c.graph.column(side.Text)
		switch use.With {
		case Quoted, Bare:
			operands[1-i] = c.graph.constant(value)
		case Plain, Percent:
			operands[1-i] = c.graph.constant(use.Number)
		}
	}
	return c.graph.call(operators[e.Op], operands, nil, 0), nil
}

func (c *compiler) interpret(use Use) (float64, error) {
	if c.checking || c.language.interpret == nil {
		return 0, nil
	}
	return c.language.interpret(use)
}

// operand says what one side of a comparison is.
func (c *compiler) operand(e ast.Expr) Use {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		if e.Kind == token.STRING {
			text, _ := strconv.Unquote(e.Value) // the parser has checked it
			return Use{With: Quoted, Text: text}
		}
		if value, err := strconv.ParseFloat(e.Value, 64); err == nil && c.source.percents[c.source.offset(e.Pos())] {
			return Use{With: Percent, Number: value}
		} else if err == nil {
			return Use{With: Plain, Number: value}
		}
	case *ast.UnaryExpr:
		if use := c.operand(e.X); e.Op == token.SUB && (use.With == Plain || use.With == Percent) {
			return Use{With: use.With, Number: -use.Number}
		}
	case *ast.Ident:
		return c.named(e.Name, Bare)
	case *ast.CallExpr:
		if name, err := c.source.quotedArgument(e); err == nil && calledName(e) == "col" {
			return c.named(name, Nothing)
		}
	}
	return Use{}
}

// named returns the column of that name or, if there is none, the given sort of operand.
func (c *compiler) named(name string, otherwise Operand) Use {
	switch found := c.spellings.find(name); {
	case c.checking:
		return Use{With: OtherColumn, Text: name}
	case len(found) == 0:
		return Use{With: otherwise, Text: name}
	case len(found) == 1:
		return Use{With: OtherColumn, Text: found[0]}
	}
	return Use{}
}
