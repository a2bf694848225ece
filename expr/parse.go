package expr

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay/assay/internal/setting"
)

// source is a parsed expression.
type source struct {
	text   string
	root   ast.Expr
	spaces []int // where the parser's copy of the text has an extra space

	percents map[int]bool // where a number starts that has a % sign
}

// hints explain what people bring from other languages.
var hints = map[string]string{
	"^":      "^ is not an operator; write a power as pow(x, 2)",
	"=":      "= is not an operator; compare with ==, and give arguments by position, as in rsi(14)",
	"&":      "& is not an operator; write &&",
	"|":      "| is not an operator; write ||",
	"~":      "~ is not an operator; write !",
	"if":     "write a choice as where(condition, a, b)",
	"?":      "write a choice as where(condition, a, b)",
	"[":      "[ ] is not an operator; write an earlier value as lag(x, 1)",
	";":      "only one expression fits here",
	"range":  `range is a reserved word; write bar_range(), or col("range") for a column`,
	"return": `return is a reserved word; write ret(), or col("return") for a column`,
	"var":    `var is a reserved word; write variance(), or col("var") for a column`,
}

// wordOperators are refused in any letter case.
var wordOperators = map[string]string{"and": "&&", "or": "||", "not": "!"}

func parse(text string) (*source, error) {
	if len(text) > maxLength {
		return nil, setting.Errorf("", "the expression %.40q... has %d bytes; the limit is %d", text, len(text), maxLength)
	}
	if strings.TrimSpace(text) == "" {
		return nil, setting.Errorf("", "an expression is empty")
	}
	s := &source{text: strings.NewReplacer("\n", " ", "\r", " ", "\t", " ").Replace(text), percents: map[int]bool{}}
	spaced, err := s.scan()
	if err != nil {
		return nil, err
	}
	s.root, err = parser.ParseExprFrom(token.NewFileSet(), "", spaced, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		at := s.offset(token.Pos(list[0].Pos.Offset + 1))
		if at >= len(strings.TrimRight(s.text, " ")) {
			return nil, s.errorAt(at, "the expression ends too soon; a value or a ) is missing")
		}
		return nil, s.errorAt(at, "%s", strings.ReplaceAll(list[0].Msg, "'EOF'", "an operator"))
	}
	if err == nil {
		s.applyPercents()
	}
	return s, err
}

// scan refuses the tokens that Go would read in a way that the writer did not
// mean, and returns the text with the likes of x<-1 split into x< - 1.
func (s *source) scan() (string, error) {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", 1, len(s.text)), []byte(s.text), nil, scanner.ScanComments)
	spaced := s.text
	for {
		pos, tok, literal := tokens.Scan()
		at := int(pos) - 1
		if tok == token.EOF || literal == "\n" {
			return spaced, nil
		}
		if literal == "" {
			literal = tok.String()
		}
		switch symbol := wordOperators[strings.ToLower(literal)]; {
		case symbol != "":
			return "", s.errorAt(at, "%s is not an operator; write %s, or col(%q) for a column", literal, symbol, literal)
		case tok == token.ASSIGN && strings.HasSuffix(s.text[:at], "%="): // Go splits 5%==x after %=
		case hints[literal] != "":
			return "", s.errorAt(at, "%s", hints[literal])
		case tok.IsKeyword():
			return "", s.errorAt(at, "%s is a reserved word; write col(%q) for a column", literal, literal)
		case tok == token.COMMENT:
			return "", s.errorAt(at, "%s is not an operator", literal[:2])
		case tok == token.CHAR:
			return "", s.errorAt(at, `put a name in double quotes, as in col("Adj Close")`)
		case strings.HasPrefix(s.text[at:], "**"):
			return "", s.errorAt(at, "** is not an operator; write a power as pow(x, 2)")
		case tok == token.INT || tok == token.FLOAT:
			spaced = s.notePercent(spaced, at, at+len(literal))
		case tok == token.ARROW || tok == token.DEC || tok == token.INC:
			for _, after := range []int{at + 1, at + 2} {
				split := after + len(s.spaces)
				spaced, s.spaces = spaced[:split]+" "+spaced[split:], append(s.spaces, split)
			}
		}
	}
}

// offset returns the place in the text of one of the parser's positions.
func (s *source) offset(pos token.Pos) int {
	at := int(pos) - 1
	before, _ := slices.BinarySearch(s.spaces, at)
	return min(max(at-before, 0), len(s.text))
}

// errorAt returns a setting error that quotes the text and points at an offset.
func (s *source) errorAt(at int, format string, args ...any) error {
	const context = 60
	before, after := []rune(s.text[:at]), []rune(s.text[at:])
	if len(before) > context {
		before = append([]rune("..."), before[len(before)-context:]...)
	}
	if len(after) > context {
		after = append(after[:context], []rune("...")...)
	}
	line := strings.Map(printable, string(before)+string(after))
	return setting.Errorf("", "%s\n    %s\n    %s^",
		strings.Map(printable, fmt.Sprintf(format, args...)), line, strings.Repeat(" ", len(before)))
}

func printable(r rune) rune {
	if unicode.IsGraphic(r) {
		return r
	}
	return utf8.RuneError
}
