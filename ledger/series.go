package ledger

import (
	"database/sql"
	"slices"

	"github.com/assay/assay/market"
)

// newSeries is a series that is not stored yet, and what it has been found to match.
type newSeries struct {
	sketch
	path
	symbol  int
	matches []int64  // stored series
	twins   []string // hashes of the market's earlier new series
	loan    loan
}

// matchNovel fills in the matches of the series that are not stored. Each pair
// of series is compared once, when the later of them is first seen.
func (st *standing) matchNovel(tx txn) error {
	if st.novel == nil {
		if err := st.findNovel(tx); err != nil {
			return err
		}
	}
	var pending []*newSeries
	for s, hash := range st.hashes {
		if n := st.novel[hash]; st.ids[s] == 0 && n == nil {
			return errDamaged // a stored series has vanished
		} else if st.ids[s] == 0 && n.symbol == s && len(n.times) >= sameBars {
			pending = append(pending, n)
		}
	}
	if len(pending) > 0 {
		if err := st.matchStored(tx, pending); err != nil {
			return err
		}
	}
	for s, hash := range st.hashes {
		if st.ids[s] == 0 {
			st.matches[s] = slices.Clone(st.novel[hash].matches)
		}
	}
	return nil
}

// findNovel sketches the series that are not stored, and matches them with each other.
func (st *standing) findNovel(tx txn) error {
	novel := map[string]*newSeries{}
	var earlier []*newSeries
	var c comparer
	for s, hash := range st.hashes {
		if st.ids[s] != 0 || novel[hash] != nil {
			continue
		}
		if err := tx.Err(); err != nil {
			return err
		}
		first, end := st.frame.Span(s)
		n := &newSeries{symbol: s, path: newPath(st.times(s), st.frame.Column(market.Close)[first:end])}
		novel[hash] = n
		if len(n.times) < sameBars {
			continue
		}
		n.sketch = newSketch(n.path)
		for _, other := range earlier {
			if !n.opposes(&other.sketch) && c.same(n.path, other.path) {
				n.twins = append(n.twins, st.hashes[other.symbol])
			}
		}
		earlier = append(earlier, n)
	}
	st.novel = novel
	return nil
}

// matchStored compares new series with those stored since it last did.
func (m *Market) matchStored(tx txn, pending []*newSeries) error {
	var c comparer
	times := m.frame.Times
	err := tx.Each(func(rows *sql.Rows) error {
		var id int64
		var first, last market.Time
		var stored sketch
		var blob []byte
		err := rows.Scan(&id, &first, &last, &stored.step, &blob)
		if err != nil {
			return err
		}
		if stored.blocks, err = decodeWords[uint64](blob); err != nil {
			return err
		}
		var p path
		var whole bool
		for _, n := range pending {
			if n.opposes(&stored) || n.from(last+1)-n.from(first) < sameBars {
				continue
			}
			if p.times == nil {
				if p, whole, err = tx.loadPath(id); err != nil {
					return err
				}
			}
			if c.same(n.path, p) {
				n.match(id, p, whole)
			}
		}
		m.checked = id
		return nil
	}, `SELECT id, first, last, step, blocks FROM series CROSS JOIN sketches ON series = id
		WHERE id > ? AND (stamp = ?) = ? AND first < ? AND last > ? ORDER BY id`,
		m.checked, market.Dates, m.frame.Stamp == market.Dates, times[len(times)-1], times[0])
	return err
}

func (n *newSeries) match(id int64, stored path, whole bool) {
	n.matches = append(n.matches, id)
	if whole {
		if l := n.borrow(id, stored); l.borrowed > n.loan.borrowed {
			n.loan = l
		}
	}
}

// loadPath returns a stored path, and whether it is stored whole.
func (tx txn) loadPath(id int64) (p path, whole bool, err error) {
	var l loan
	var own, lent []byte
	err = tx.Row(`SELECT ifnull(p.base, 0), p.skipped, p.borrowed, p.bars, b.bars
		FROM paths p LEFT JOIN paths b ON b.series = p.base WHERE p.series = ?`, id).
		Scan(&l.base, &l.skipped, &l.borrowed, &own, &lent)
	if err != nil {
		return path{}, false, err
	}
	if p, err = decodePath(own); err == nil && l.base != 0 {
		var base path
		if base, err = decodePath(lent); err == nil {
			p, err = l.join(base, p)
		}
	}
	if err == nil && len(p.times) < sameBars {
		err = errDamaged
	}
	return p, l.base == 0, err
}

// storeSeries adds the series that the ledger lacks, with the given locks.
func (st *standing) storeSeries(tx txn, locks []state) error {
	if !slices.Contains(st.ids, 0) {
		return nil
	}
	var last int64
	if err := tx.Row("SELECT ifnull(max(id), 0) FROM series").Scan(&last); err != nil {
		return err
	}
	var series, sketches, paths, matches [][]any
	ids := map[string]int64{}
	for s, hash := range st.hashes {
		if st.ids[s] != 0 {
			ids[hash] = st.ids[s]
		}
	}
	for s, hash := range st.hashes {
		if ids[hash] == 0 {
			last++
			ids[hash] = last
			n := st.novel[hash]
			series = append(series, []any{last, hash, st.frame.Symbols[s], st.frame.Stamp, n.times[0], st.last(s), locks[s].cut, locks[s].spent})
			if len(n.times) >= sameBars {
				sketches = append(sketches, []any{last, n.step, encodeWords(n.blocks)})
				paths = append(paths, []any{last, n.loan.base, n.loan.skipped, n.loan.borrowed, n.after(n.loan).encode()})
			}
			st.matches[s] = append(st.matches[s], last)
			for _, twin := range n.twins {
				st.matches[s] = append(st.matches[s], ids[twin])
			}
			matches = append(matches, []any{last, list(st.matches[s])})
		}
		st.ids[s] = ids[hash]
	}
	for _, table := range []struct {
		query string
		rows  [][]any
	}{
		{"INSERT INTO series VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, 0), NULL)", series},
		{"INSERT INTO sketches VALUES (?, ?, ?)", sketches},
		{"INSERT INTO paths VALUES (?, nullif(?, 0), ?, ?, ?)", paths},
		{"INSERT INTO matches SELECT ?1, value FROM json_each(?2) UNION SELECT value, ?1 FROM json_each(?2)", matches},
	} {
		if err := tx.Insert(table.query, table.rows); err != nil {
			return err
		}
	}
	return nil
}
