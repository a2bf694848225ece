package expr

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

var acrossParams = []Param{Value("x", ""), Value("within", "0")}

var acrossFunctions = []Function{
	{Name: "rank", Params: acrossParams, Reach: Across, Kernel: rank,
		Doc: "Place among all symbols at the same time, or among those with the same value of within, from 0 (lowest) to 1. " +
			"Ties share their mean place; a lone value is 0.5."},
	{Name: "demean", Params: acrossParams, Reach: Across, Kernel: demean, Doc: "x less its mean over the same symbols."},
	{Name: "cross_zscore", Params: acrossParams, Reach: Across, Kernel: crossZScore,
		Doc: "demean over the same symbols' standard deviation, dividing by n; 0 if all are equal."},
}

// rank puts a bystander midway between its neighbours among the peers.
func rank(c *Call) {
	n := c.Peers
	sorted := c.Scratch(n)
	copy(sorted, c.In[0])
	slices.Sort(sorted)
	for i, v := range c.In[0] {
		first := sort.SearchFloat64s(sorted, v)
		end := first
		if end < n && sorted[end] == v {
			if end++; end < n && sorted[end] == v {
				end = sort.Search(n, func(j int) bool { return sorted[j] > v })
			}
		}
		c.Out[i] = clip(ratio(float64(first+end-1), float64(2*(n-1)), float64(first+end)/2), 0, 1)
	}
}

// demean measures from the first value, so that equal values give exactly 0.
func demean(c *Call) {
	origin := c.In[0][0]
	c.Map(func(x float64) float64 { return x - origin })
	floats.AddConst(-floats.Sum(c.Out[:c.Peers])/float64(c.Peers), c.Out)
}

func crossZScore(c *Call) {
	demean(c)
	spread := floats.Norm(c.Out[:c.Peers], 2) / math.Sqrt(float64(c.Peers))
	for i, x := range c.Out {
		c.Out[i] = ratio(x, spread, 0)
	}
}

// runAcross computes the whole columns of the pass's Across functions.
func (j job) runAcross(p pass) {
	columns, groups := make([][]float64, len(p.across)+len(p.within)), map[*node][]float64{}
	for i := range columns {
		if columns[i] = make([]float64, len(j.table.Times)); i < len(p.across) {
			j.across[p.across[i]] = columns[i]
		} else {
			groups[p.within[i-len(p.across)]] = columns[i]
		}
	}
	j.run(p, func(result, first int, values []float64) { copy(columns[result][first:], values) })
	byTime := rowsByTime(j.table.Times)
	j.share(len(byTime), func(m *machine, from, to int) { m.compare(p, byTime[from:to], groups) })
}

// compare runs the pass's Across functions on the rows of each of some times.
func (m *machine) compare(p pass, byTime [][]int32, groups map[*node][]float64) {
	for _, rows := range byTime {
		var ordered *node
		for _, n := range p.across {
			group := groups[n.inputs[1]]
			if ordered != n.inputs[1] {
				ordered = n.inputs[1]
				m.order(rows, group)
			}
			for rest := rows; len(rest) > 0; {
				size := len(rest)
				if group != nil {
					size = sort.Search(size, func(i int) bool { return cmp.Compare(group[rest[i]], group[rest[0]]) > 0 })
				}
				m.among(n, rest[:size], group == nil || !math.IsNaN(group[rest[0]]))
				rest = rest[size:]
			}
		}
	}
}

// order sorts rows by their group, if they have one, and within it puts the peers first.
func (m *machine) order(rows []int32, group []float64) {
	slices.SortFunc(rows, func(a, b int32) int {
		if group != nil && cmp.Compare(group[a], group[b]) != 0 {
			return cmp.Compare(group[a], group[b])
		}
		if aside := m.table.isBystander(a); aside == m.table.isBystander(b) {
			return int(a - b)
		} else if aside {
			return 1
		}
		return -1
	})
}

func (t *Table) isBystander(row int32) bool { return t.Peers != nil && t.Peers[row] == 0 }

// among replaces the values of one group's rows with the function's.
func (m *machine) among(n *node, rows []int32, grouped bool) {
	c, column := &m.call, m.across[n]
	c.Numbers, c.lent, c.Peers = n.numbers, 0, 0
	values := c.Scratch(len(rows))[:0]
	for _, row := range rows {
		if x := column[row]; !math.IsNaN(x) {
			if values = append(values, x); !m.table.isBystander(row) {
				c.Peers++
			}
		}
	}
	if c.Out, c.In = c.Scratch(len(values)), append(c.In[:0], values); grouped && c.Peers > 0 {
		n.function.Kernel(c)
	} else {
		fill(c.Out, math.NaN())
	}
	out := c.Out
	for _, row := range rows {
		if !math.IsNaN(column[row]) {
			column[row], out = out[0], out[1:]
		}
	}
}

func rowsByTime(times []int32) [][]int32 {
	if len(times) == 0 {
		return nil
	}
	counts := make([]int, slices.Max(times)+1)
	for _, time := range times {
		counts[time]++
	}
	rows, room := make([][]int32, len(counts)), make([]int32, len(times))
	for time, count := range counts {
		rows[time], room = room[:0], room[count:]
	}
	for row, time := range times {
		rows[time] = append(rows[time], int32(row))
	}
	return rows
}
