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
	if groups := sh.byHeaderRow(all); groups != nil && !long {
		return groups, nil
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
	return groups, nil
}

func isCloseName(name string) bool { return rank(RoleClose, name) > 0 || rank(RoleAdjusted, name) > 0 }

// namesAreTickers reports whether names such as C, V, LOW and OPEN are more
// likely companies than parts of a bar: they are few, short and in capitals.
func (sh *sheet) namesAreTickers(numeric []int) bool {
	parts := 0
	for _, i := range numeric {
		name := sh.name(i)
		if !slices.ContainsFunc(barRoles, func(role Role) bool { return rank(role, name) > 0 }) {
			continue
		}
		if parts++; len(name) > 4 || name != strings.ToUpper(name) {
			return false
		}
	}
	return len(numeric) > 1 && (parts < 4 || parts*4 < len(numeric)) && !sh.holdOneBar(numeric)
}

// byHeaderRow groups columns by a second header row, if that names symbols.
func (sh *sheet) byHeaderRow(all *group) []*group {
	closes := 0
	for _, m := range all.members {
		if rank(RoleClose, m.name) > 0 {
			closes++
		}
	}
	for row := range sh.Columns[0].Labels {
		var set groupSet
		label := ""
		for _, m := range all.members {
			label = cmp.Or(sh.Columns[m.column].Labels[row], label) // a merged cell spans the columns after it
			set.add(label, m)
		}
		saysSymbol := slices.ContainsFunc(sh.Columns, func(c *table.Column) bool { return rank(RoleSymbol, c.Labels[row]) > 0 })
		eachHasClose := !slices.ContainsFunc(set.groups, func(g *group) bool {
			return g.symbol == "" || !slices.ContainsFunc(g.members, func(m member) bool { return isCloseName(m.name) && m.name != g.symbol })
		})
		if eachHasClose && (saysSymbol || closes > 1 && len(set.groups) > 1) {
			return set.groups
		}
	}
	return nil
}

// byQualifier groups columns with names such as AAPL.Close or "Open bid".
func (sh *sheet) byQualifier(all *group, long bool) ([]*group, error) {
	var set groupSet
	for _, m := range all.members {
		if base, qualifier, ok := splitQualified(m.name); ok {
			set.add(qualifier, member{m.column, base})
		}
	}
	groups := slices.DeleteFunc(set.groups, func(g *group) bool {
		return !slices.ContainsFunc(g.members, func(m member) bool { return isCloseName(m.name) })
	})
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
		return nil, sh.fault("there are several closes (%s); choose the prices with data.columns.close, data.columns.open and so on", listed(sides))
	case len(groups) > 1:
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
