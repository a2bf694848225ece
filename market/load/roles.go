package load

import (
	"slices"
	"strings"

	"github.com/assay/assay/internal/table"
)

// fillRoles gives each role the column that the settings or the names choose.
func (sh *sheet) fillRoles(g *group) error {
	placed := g.roles != nil // the layout has already told
	if !placed {
		g.roles = map[Role]int{}
	}
	var open []Role
	for _, role := range barRoles {
		column, set, err := sh.asked(role)
		switch {
		case err != nil:
			return err
		case column >= 0:
			g.roles[role] = column
		case set:
			delete(g.roles, role)
		case !placed:
			open = append(open, role)
		}
	}
	for role, column := range g.roles {
		sh.assign(column, role)
	}
	for _, role := range open {
		// An adjusted close belongs to the ordinary close, not to whatever else was chosen.
		if chosen, ok := g.roles[RoleClose]; role == RoleAdjusted && ok && !isCloseName(sh.name(chosen)) && sh.settings.Columns[string(RoleClose)] != "" {
			continue
		}
		if column := sh.bestFor(role, g); column >= 0 {
			g.roles[role] = column
			sh.assign(column, role)
		}
	}
	return sh.checkRoles(g)
}

func (sh *sheet) checkRoles(g *group) error {
	closing, hasClose := g.roles[RoleClose]
	if adjusted, ok := g.roles[RoleAdjusted]; ok && (!hasClose || sh.Columns[closing].Kind == table.Empty || sh.rangeIsAdjusted(g)) {
		if hasClose {
			sh.assign(closing, RoleIgnored)
			g.members = slices.DeleteFunc(g.members, func(m member) bool { return m.column == closing })
		}
		g.roles[RoleClose], hasClose = adjusted, true
		sh.assign(adjusted, RoleClose)
		delete(g.roles, RoleAdjusted)
	}
	if !hasClose {
		return sh.missing(RoleClose)
	}
	for _, role := range barRoles {
		column, ok := g.roles[role]
		if !ok {
			continue
		}
		if role == RoleSplit {
			sh.Columns[column] = ratiosOf(sh.Columns[column])
		}
		if err := sh.trusted(column); err != nil {
			return err
		}
		if c := sh.Columns[column]; c.Kind == table.Empty || role != RoleClose && !slices.ContainsFunc(c.Numbers, isPositive) {
			sh.assign(column, RoleIgnored)
			delete(g.roles, role)
		}
	}
	return nil
}

// rangeIsAdjusted reports whether the other prices come only in adjusted form,
// so that they belong with the adjusted close and must not be scaled again.
func (sh *sheet) rangeIsAdjusted(g *group) bool {
	return slices.ContainsFunc(g.members, func(m member) bool {
		role := sh.source.Columns[m.column].Role
		return (role == RoleOpen || role == RoleHigh || role == RoleLow) && strings.HasPrefix(fold(m.name), "adj")
	})
}

func isPositive(v float64) bool { return v > 0 }

// bestFor returns the free member whose name suits a role best, or -1. One that
// holds nothing loses to any that does.
func (sh *sheet) bestFor(role Role, g *group) int {
	const qualified, hollow = 1000, 10_000
	best, least := -1, 0
	for _, m := range g.members {
		place := rank(role, m.name)
		if role == RoleVolume && place == 0 { // "Volume BTC"
			if base, _, ok := splitQualified(m.name); ok && fold(base) == string(RoleVolume) {
				place = qualified
			}
		}
		if place == 0 || !sh.isFree(m.column) {
			continue
		}
		if c := sh.Columns[m.column]; !slices.ContainsFunc(c.Numbers, isPositive) {
			if place += hollow; c.Kind == table.Text && len(m.name) < 3 {
				continue
			}
		}
		if best < 0 || place < least {
			best, least = m.column, place
		}
	}
	return best
}

// ownColumns returns the members that fill no role and can be kept as they are.
func (sh *sheet) ownColumns(g *group) []member {
	var own []member
	for _, m := range g.members {
		c := sh.Columns[m.column]
		if !sh.isFree(m.column) || c.Kind != table.Number {
			continue
		}
		// Adjusted copies of the bar, and standard columns that hold nothing, add nothing.
		if isBarName(m.name) && (strings.HasPrefix(fold(m.name), "adj") || !slices.ContainsFunc(c.Numbers, isPositive)) {
			continue
		}
		if sh.usable(m.column) {
			sh.assign(m.column, RoleOwn)
			own = append(own, m)
		}
	}
	return own
}

// ratiosOf turns a column of splits written like 2:1 into numbers. Any other
// column it returns as it is.
func ratiosOf(c *table.Column) *table.Column {
	if c.Kind != table.Text {
		return c
	}
	ratios := make([]float64, len(c.Words))
	for i, word := range c.Words {
		if ratio, ok := parseRatio(strings.ReplaceAll(word, ",", ".")); ok {
			ratios[i] = ratio
		} else if strings.ContainsAny(word, "123456789") {
			return c
		}
	}
	numbers := make([]float64, len(c.Codes))
	for row, code := range c.Codes {
		numbers[row] = ratios[code]
	}
	return &table.Column{Name: c.Name, Kind: table.Number, Numbers: numbers}
}
