package load

import "math"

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
		if gap, move := math.Abs(h[row]-l[row]), math.Abs(l[row]-l[row-1]); gap+move <= math.MaxFloat64 {
			apart, moved = apart+gap, moved+move
		}
	}
	return apart < 6*moved
}

// byPosition reads a table without a header: a close and perhaps a volume, or
// four prices, then perhaps an adjusted close or an average price, and a volume.
func (sh *sheet) byPosition(all *group, n []int, times []int64) ([]*group, error) {
	all.roles = map[Role]int{}
	switch {
	case len(n) == 1:
		all.roles[RoleClose] = n[0]
	case len(n) == 2 && !sh.tracks(n[1], n[0]) && sh.isWhole(n[1]) && !sh.isWhole(n[0]):
		all.roles[RoleClose], all.roles[RoleVolume] = n[0], n[1]
	case len(n) >= 4 && sh.placePrices(all.roles, n[:4], times):
		for _, column := range n[4:min(len(n), 6)] {
			_, hasVolume := all.roles[RoleVolume]
			switch {
			case sh.tracks(column, all.roles[RoleClose]):
				all.roles[RoleAdjusted] = column
			case !hasVolume && !sh.encloses(all.roles[RoleHigh], all.roles[RoleLow], column):
				all.roles[RoleVolume] = column
			}
		}
	default:
		return nil, sh.fault("there is no header, and the numbers do not run open, high, low, close; " +
			"add a header, or give the columns' numbers, as in data.columns.close = \"5\"")
	}
	return []*group{all}, nil
}

// placePrices tells four prices apart. The usual order stands unless the values
// deny it; any other, such as low, high, open, close, needs them to bear it out.
func (sh *sheet) placePrices(roles map[Role]int, n []int, times []int64) bool {
	for i, order := range [][4]int{{0, 1, 2, 3}, {0, 2, 3, 1}, {2, 1, 0, 3}, {2, 0, 1, 3}} {
		open, high, low, closing := n[order[0]], n[order[1]], n[order[2]], n[order[3]]
		if sh.encloses(high, low, open) && sh.encloses(high, low, closing) &&
			!sh.comesFirst(closing, open, times) && (i == 0 || sh.comesFirst(open, closing, times)) {
			roles[RoleOpen], roles[RoleHigh], roles[RoleLow], roles[RoleClose] = open, high, low, closing
			return true
		}
	}
	return false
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
