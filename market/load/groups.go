package load

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/table"
)

// A group is the columns that make up bars: those of one symbol in a wide
// table, and otherwise all.
type group struct {
	symbol  string // empty if the symbol column or the file's name tells
	members []member
	roles   map[Role]int // the column that fills each role
}

// A member is a column, under its name within its group.
type member struct {
	column int
	name   string
}

// findGroups decides which columns hold which prices, and of which symbols.
func (sh *sheet) findGroups(k keys) ([]*group, error) {
	numeric := sh.numeric()
	all := &group{}
	for i, c := range sh.Columns {
		// Text and empty columns count too: a close that holds no numbers must be reported.
		if _, isNumeric := slices.BinarySearch(numeric, i); isNumeric || sh.isFree(i) && (c.Kind == table.Text || c.Kind == table.Empty) {
			all.members = append(all.members, member{i, sh.name(i)})
		}
	}
	groups := []*group{all}
	if _, told := sh.settings.Columns[string(RoleClose)]; !told {
		var err error
		if groups, err = sh.divide(all, numeric, k); err != nil {
			return nil, err
		}
	}
	for _, g := range groups {
		if err := sh.fillRoles(g); err != nil {
			return nil, err
		}
	}
	return groups, nil
}

// divide tries each way in which a table can lay out its prices.
func (sh *sheet) divide(all *group, numeric []int, k keys) ([]*group, error) {
	long := k.symbols != nil
	if !sh.Headed {
		return sh.byPosition(all, numeric, k.times.Times)
	}
	if !long {
		if groups := sh.byHeaderRow(all, k.column); groups != nil {
			return groups, nil
		}
	}
	tickers := !long && sh.namesAreTickers(numeric)
	if !tickers && slices.ContainsFunc(all.members, func(m member) bool { return isCloseName(m.name) }) {
		return []*group{all}, nil
	}
	if groups, err := sh.byQualifier(all, long); groups != nil || err != nil {
		return groups, err
	}
	if !tickers && slices.ContainsFunc(numeric, func(i int) bool { return isBarName(sh.name(i)) }) {
		return nil, sh.missing(RoleClose)
	}
	return sh.byColumn(all, numeric, long)
}

// byColumn takes columns with unknown names as the closes of a symbol each.
func (sh *sheet) byColumn(all *group, numeric []int, long bool) ([]*group, error) {
	switch {
	case len(numeric) == 1:
		all.roles = map[Role]int{RoleClose: numeric[0]}
		return []*group{all}, nil
	case long || len(numeric) == 0 || sh.holdOneBar(numeric):
		return nil, sh.missing(RoleClose)
	}
	groups := make([]*group, len(numeric))
	for g, i := range numeric {
		groups[g] = &group{symbol: sh.name(i), members: []member{{i, string(RoleClose)}}}
	}
	if at := slices.IndexFunc(groups, func(g *group) bool { return g.symbol != strings.ToUpper(g.symbol) }); at >= 0 {
		sh.warnings.add("no column is named like a close, so each, such as %q, was read as the closes of a symbol; "+
			"if that is wrong, set data.columns.close", table.Excerpt(groups[at].symbol))
	}
	return groups, nil
}

func isCloseName(name string) bool { return rank(RoleClose, name) > 0 || rank(RoleAdjusted, name) > 0 }

// namesAreTickers reports whether names such as C, V, LOW and OPEN are more
// likely companies than parts of a bar: they are few, short and in capitals.
func (sh *sheet) namesAreTickers(numeric []int) bool {
	parts := slices.DeleteFunc(slices.Clone(numeric), func(i int) bool {
		name := fold(sh.name(i))
		return !slices.ContainsFunc(barRoles, func(role Role) bool { return ranks[role][name] > 0 })
	})
	for _, i := range parts {
		name := sh.name(i)
		if len(name) > 4 || name != strings.ToUpper(name) || len(name) > 1 && isCloseName(name) && len(parts)*10 > len(numeric) {
			return false
		}
	}
	return len(numeric) > 1 && len(parts)*2 <= len(numeric) && !sh.holdOneBar(parts)
}

// byHeaderRow groups columns by a second header row, if that names symbols.
func (sh *sheet) byHeaderRow(all *group, timeColumn int) []*group {
	for row := range sh.Columns[0].Labels {
		var set groupSet
		label := ""
		for _, m := range all.members {
			label = cmp.Or(sh.Columns[m.column].Labels[row], label) // a merged cell spans the columns after it
			if label != "" && label != m.name {
				set.add(label, m)
			}
		}
		groups := set.withCloses()
		// A row of units or headings also divides the columns, but leaves one close.
		if len(groups) > 1 && slices.ContainsFunc(groups[0].members, func(m member) bool { return groups[1].has(m.name) }) {
			return groups
		}
		if len(groups) == 1 && rank(RoleSymbol, sh.Columns[timeColumn].Labels[row]) > 0 {
			all.symbol = groups[0].symbol
			return []*group{all}
		}
	}
	return nil
}

func (g *group) has(name string) bool {
	return slices.ContainsFunc(g.members, func(m member) bool { return m.name == name })
}

// byQualifier groups columns with names such as AAPL.Close or "Open bid".
func (sh *sheet) byQualifier(all *group, long bool) ([]*group, error) {
	var set groupSet
	for _, m := range all.members {
		if base, qualifier, ok := splitQualified(m.name); ok {
			set.add(qualifier, member{m.column, base})
		}
	}
	groups := set.withCloses()
	var sides []string
	for _, g := range groups {
		if side := strings.ToLower(g.symbol); long || side == "bid" || side == "ask" || side == "mid" {
			sides = append(sides, g.symbol)
		}
	}
	switch {
	case len(groups) == 0:
		return nil, nil
	case len(groups) > 1 && len(sides) > 0:
		return nil, sh.fault("there are several closes (%s); choose the prices with data.columns.close, data.columns.open and so on", table.Listed(sides))
	case len(groups) > 1:
		// "Price at the start" and "Price at the end" are not two symbols.
		var closes []int
		for _, g := range groups {
			if column := g.members[0].column; len(g.members) == 1 && sh.Columns[column].Kind == table.Number {
				closes = append(closes, column)
			}
		}
		if sh.holdOneBar(closes) {
			return nil, sh.missing(RoleClose)
		}
		return groups, nil
	}
	// With one symbol, the other columns are its own.
	for _, m := range groups[0].members {
		all.members[slices.IndexFunc(all.members, func(other member) bool { return other.column == m.column })] = m
	}
	if symbol := groups[0].symbol; len(sides) == 0 && symbol == strings.ToUpper(symbol) {
		all.symbol = symbol
	}
	return []*group{all}, nil
}

// A groupSet collects members by symbol, in order of appearance.
type groupSet struct {
	groups   []*group
	bySymbol map[string]*group
}

func (s *groupSet) withCloses() []*group {
	return slices.DeleteFunc(s.groups, func(g *group) bool {
		return !slices.ContainsFunc(g.members, func(m member) bool { return isCloseName(m.name) })
	})
}

func (s *groupSet) add(symbol string, m member) {
	if s.bySymbol[symbol] == nil {
		if s.bySymbol == nil {
			s.bySymbol = map[string]*group{}
		}
		s.bySymbol[symbol] = &group{symbol: symbol}
		s.groups = append(s.groups, s.bySymbol[symbol])
	}
	s.bySymbol[symbol].members = append(s.bySymbol[symbol].members, m)
}
