package load

import (
	"math"
	"slices"
)

// examined is how many rows are enough to tell the parts of a bar by their values.
const examined = 2000

// mostly reports whether a test holds in nine of ten rows.
func (sh *sheet) mostly(holds func(row int) bool) bool {
	rows, count := min(sh.end, examined), 0
	for row := range rows {
		if holds(row) {
			count++
		}
	}
	return count*10 >= rows*9
}

// encloses reports whether one column mostly lies between two others.
func (sh *sheet) encloses(high, low, inner int) bool {
	h, l, v := sh.Columns[high].Numbers, sh.Columns[low].Numbers, sh.Columns[inner].Numbers
	return sh.mostly(func(row int) bool { return within(v[row], l[row], h[row]) })
}

// holdOneBar reports whether some of a few columns behave as one symbol's open,
// high, low and close, so that they must not be taken for several symbols.
func (sh *sheet) holdOneBar(columns []int) bool {
	const most = 16
	if len(columns) > most {
		return false
	}
	for _, high := range columns {
		for _, low := range columns {
			if high == low || !sh.stayClose(high, low) {
				continue
			}
			inside := 0
			for _, inner := range columns {
				if inner != high && inner != low && sh.encloses(high, low, inner) {
					inside++
				}
			}
			if inside >= 2 {
				return true
			}
		}
	}
	return false
}

// stayClose reports whether two columns lie only a few of their usual moves apart.
func (sh *sheet) stayClose(high, low int) bool {
	h, l := sh.Columns[high].Numbers, sh.Columns[low].Numbers
	var apart, moved float64
	for row := 1; row < min(sh.end, examined); row++ {
		if gap, move := math.Abs(h[row]-l[row]), math.Abs(l[row]-l[row-1]); !math.IsNaN(gap + move) {
			apart, moved = apart+gap, moved+move
		}
	}
	return apart < 6*moved
}

// byPosition reads a table without a header: a close and perhaps a volume, or
// open, high, low and close, then perhaps an adjusted close and a volume.
func (sh *sheet) byPosition(all *group, numeric []int, times []int64) ([]*group, error) {
	roles := []Role{RoleClose}
	switch n := numeric; {
	case len(n) == 1:
	case len(n) == 2 && !sh.tracks(n[1], n[0]) && sh.isWhole(n[1]) && !sh.isWhole(n[0]):
		roles = append(roles, RoleVolume)
	case len(n) >= 4 && sh.encloses(n[1], n[2], n[0]) && sh.encloses(n[1], n[2], n[3]) && !sh.comesFirst(n[3], n[0], times):
		roles = []Role{RoleOpen, RoleHigh, RoleLow, RoleClose, RoleVolume}
		if len(n) > 4 && sh.tracks(n[4], n[3]) {
			roles = slices.Insert(roles, 4, RoleAdjusted)
		} else if len(n) > 5 && sh.tracks(n[5], n[3]) {
			roles = append(roles, RoleAdjusted)
		}
	default:
		return nil, sh.fault("there is no header, and the numbers do not run open, high, low, close; " +
			"add a header, or give the columns' numbers, as in data.columns.close = \"5\"")
	}
	all.roles = map[Role]int{}
	for i, role := range roles[:min(len(roles), len(numeric))] {
		all.roles[role] = numeric[i]
	}
	return []*group{all}, nil
}

func (sh *sheet) isWhole(column int) bool {
	v := sh.Columns[column].Numbers
	return sh.mostly(func(row int) bool { return v[row] == math.Trunc(v[row]) })
}

// tracks reports whether one column is the other times a factor that seldom changes.
func (sh *sheet) tracks(a, b int) bool {
	x, y := sh.Columns[a].Numbers, sh.Columns[b].Numbers
	return sh.end > 2 && sh.mostly(func(row int) bool {
		before := max(row-1, 0)
		return math.Abs(x[row]/y[row]/(x[before]/y[before])-1) < 1e-4
	}) && !sh.mostly(func(row int) bool { return x[row] == x[0] })
}

// comesFirst reports whether column a is clearly the open and b the close: each
// a is much nearer to the b before it than the other way round.
func (sh *sheet) comesFirst(a, b int, times []int64) bool {
	const evidence = 20
	x, y := sh.Columns[a].Numbers, sh.Columns[b].Numbers
	nearer, further := 0, 0
	for row := 1; row < min(sh.end, examined); row++ {
		older, newer := row-1, row
		if times[older] > times[newer] {
			older, newer = newer, older
		}
		if gap, reverse := math.Abs(x[newer]-y[older]), math.Abs(y[newer]-x[older]); gap < reverse {
			nearer++
		} else if gap > reverse {
			further++
		}
	}
	return nearer >= evidence && nearer > 2*further
}
