package prepare

import (
	"go/token"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/assay/assay/internal/heading"
	"github.com/assay/assay/internal/table"
	"github.com/assay/assay/market"
	"github.com/assay/assay/market/load"
)

// vague are the names that say nothing without their file's.
const vague = "open high low close volume vol price last value adj_close raw_close dividend split time date symbol in_universe true false and or not"

// joinedNames names the columns of each file. A column keeps its own name if
// that can be typed and can mean nothing else; otherwise the file's goes first.
func joinedNames(own []market.Column, paths []string, tables []*load.Table) [][]string {
	uses, taken := map[string]int{}, map[string]bool{} // in lower case, since expressions ignore case
	for name := range strings.FieldsSeq(vague) {
		taken[name] = true
	}
	for _, c := range own {
		taken[strings.ToLower(c.Name)] = true
	}
	for _, t := range tables {
		for _, c := range t.Columns {
			uses[strings.ToLower(typeable(c.Name))]++
		}
	}
	names := make([][]string, len(tables))
	for i, t := range tables {
		prefix := strings.Join(words(table.Stem(paths[i])), "_")
		if !token.IsIdentifier(prefix + "_") {
			prefix = "x" + prefix
		}
		bars := holdsBars(t) // then every column is about that market
		for _, c := range t.Columns {
			name := typeable(c.Name)
			if lower := strings.ToLower(name); bars || taken[lower] || uses[lower] > 1 || !token.IsIdentifier(name) {
				name = strings.Join(append([]string{prefix}, words(c.Name)...), "_")
			}
			for base, n := name, 2; taken[strings.ToLower(name)]; n++ {
				name = base + "_" + strconv.Itoa(n)
			}
			names[i], taken[strings.ToLower(name)] = append(names[i], name), true
		}
	}
	return names
}

func holdsBars(t *load.Table) bool {
	return slices.ContainsFunc(t.Columns, func(c load.Column) bool {
		return slices.Contains([]string{market.Open, market.Close}, strings.ToLower(typeable(c.Name)))
	})
}

// typeable returns a name that needs no quotes in an expression, unless it starts with a digit.
func typeable(name string) string {
	if token.IsIdentifier(name) {
		return name
	}
	return strings.Join(words(name), "_")
}

// words splits a name into lower-case words, less any numbering as in "4. close".
func words(name string) []string {
	if number, rest, ok := strings.Cut(name, ". "); ok && strings.Trim(number, "0123456789") == "" {
		name = rest
	}
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		previous = r
	}
	return heading.Words(spaced.String())
}

func hasWord(name, list string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(strings.Fields(list), word) })
}
