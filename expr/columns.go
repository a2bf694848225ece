package expr

import (
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/assay/assay/internal/phrase"
	"github.com/assay/assay/internal/setting"
)

// MissingColumnError says that the data lacks a column. The expression itself
// may be sound, so this is no setting error.
type MissingColumnError struct {
	Expression string
	Column     string // a name, or a pattern of cols
	Columns    []string
}

func (e *MissingColumnError) Error() string {
	message := fmt.Sprintf("`%s` needs the column %q, which the data lacks; its columns are %s", e.Expression, e.Column, phrase.First(e.Columns, 30))
	if near := Misspelt(e.Column, e.Columns); near != "" {
		message += fmt.Sprintf("; did you mean %q?", near)
	}
	return message
}

// Misspelt returns the choice that word is a likely slip for, or "" if there is none.
func Misspelt(word string, choices []string) string {
	near := setting.Nearest(word, choices)
	slips := min(2, (len(word)+1)/3)
	if len(near) > len(word)+slips || levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(near)) > slips {
		return ""
	}
	return near
}

// spellings maps a name in lower case to the columns that have it in any case.
type spellings map[string][]string

func spellingsOf(columns []string) spellings {
	s := make(spellings, len(columns))
	for _, name := range columns {
		lower := strings.ToLower(name)
		s[lower] = append(s[lower], name)
	}
	return s
}

// find returns the columns that name could mean. An exact match beats the rest.
func (s spellings) find(name string) []string {
	found := s[strings.ToLower(name)]
	if slices.Contains(found, name) {
		return []string{name}
	}
	return found
}

// Named is an expression and the name of its result.
type Named struct{ Name, Text string }

// Expand returns the expressions that text stands for: itself, or one for each
// column that its cols("pattern") matches. In a pattern, * is any run of
// characters and ? is any one. A bare cols names its results for the columns.
func Expand(text string, columns []string) ([]Named, error) {
	s, err := parse(text)
	if err != nil {
		return nil, err
	}
	pattern, around, err := s.cutAtCols()
	if err != nil {
		return nil, err
	}
	if len(around) == 1 {
		return []Named{{text, text}}, nil
	}
	wild := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	matcher, err := regexp.Compile("(?is)^" + wild + "$")
	if err != nil {
		return nil, setting.Errorf("", "the pattern %q is not valid text", pattern)
	}
	var expanded []Named
	for _, column := range columns {
		if !matcher.MatchString(column) {
			continue
		}
		one := strings.Join(around, reference(column))
		if strings.TrimSpace(strings.Join(around, "")) != "" {
			column = one
		}
		expanded = append(expanded, Named{column, one})
	}
	if expanded == nil {
		return nil, &MissingColumnError{text, pattern, columns}
	}
	return expanded, nil
}

// reference returns the plainest way to write a column in an expression.
func reference(column string) string {
	if token.IsIdentifier(column) && wordOperators[strings.ToLower(column)] == "" {
		return column
	}
	return "col(" + strconv.Quote(column) + ")"
}

// cutAtCols returns the pattern of the calls of cols, and the text around them.
func (s *source) cutAtCols() (pattern string, around []string, err error) {
	from := 0
	for n := range ast.Preorder(s.root) {
		call, ok := n.(*ast.CallExpr)
		if !ok || calledName(call) != "cols" {
			continue
		}
		quoted, err := s.quotedArgument(call)
		if err != nil {
			return "", nil, err
		}
		if around != nil && quoted != pattern {
			return "", nil, s.errorAt(s.offset(call.Pos()), "an expression can hold only one pattern of cols")
		}
		pattern, around = quoted, append(around, s.text[from:s.offset(call.Pos())])
		from = s.offset(call.Rparen) + 1
	}
	return pattern, append(around, s.text[from:]), nil
}

func calledName(call *ast.CallExpr) string {
	if name, ok := call.Fun.(*ast.Ident); ok {
		return strings.ToLower(name.Name)
	}
	return ""
}

func (s *source) quotedArgument(call *ast.CallExpr) (string, error) {
	if len(call.Args) == 1 {
		if literal, ok := call.Args[0].(*ast.BasicLit); ok && literal.Kind == token.STRING {
			if name, err := strconv.Unquote(literal.Value); err == nil {
				return name, nil
			}
		}
	}
	return "", s.errorAt(s.offset(call.Lparen)+1, `%s takes one name in double quotes, as in col("Adj Close") or cols("emb_*")`, calledName(call))
}
