package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/assay/assay/internal/database"
	"github.com/assay/assay/market"
)

// Look is one study's view of a market's locked dates: either the terms on
// which it may score them, or the answer that it got.
type Look struct {
	Cut     market.Time // score the bars from here on
	Fresh   []string    // of these symbols
	LeftOut []LeftOut   // and not of these

	Answer []byte    // JSON, if this study has opened them; the fields above are then empty
	Opened *Spending // when it did

	settings string
	share    float64
}

// LeftOut is a symbol whose locked dates cannot be scored.
type LeftOut struct {
	Symbol string
	Why    string
}

// SpentError refuses a look at locked dates that have been seen. The command
// line exits with status 3 on one.
type SpentError struct {
	Spent *Spending // nil if the lock stands, but runs have scored its dates
}

func (e *SpentError) Error() string {
	const advice = "only data that no run has seen can test another study"
	if e.Spent == nil {
		return "earlier runs have already scored the locked dates of every symbol; " + advice
	}
	return fmt.Sprintf("the holdout was %s; %s", e.Spent, advice)
}

// Holdout tells the study with the given settings hash what it may score, and
// records nothing: [Market.Open] does. A series not seen before is locked as
// by [Market.Cut]. If no symbol is fresh, the error is a [*SpentError].
func (m *Market) Holdout(ctx context.Context, settings string, share float64) (look Look, err error) {
	if err := checkShare(share); err != nil {
		return Look{}, err
	}
	err = m.transact(ctx, database.Reading, func(tx txn, st *standing) error {
		look, err = st.look(tx, settings, share)
		return err
	})
	return look, err
}

// Open records the run that scored a look, stores its answer and spends the
// locks of all the market's symbols, in one step. Show nothing before it
// returns. If another process got there first the error is a [*SpentError] or,
// when asking [Market.Holdout] again will do, [ErrChanged].
func (m *Market) Open(ctx context.Context, look Look, run Run, answer []byte) (entry Entry, err error) {
	if err := run.check(); err != nil {
		return Entry{}, err
	}
	if len(answer) == 0 || run.Settings != look.settings {
		return Entry{}, errors.New("opening the holdout needs an answer, and a run with the settings that asked for it")
	}
	err = m.transact(ctx, database.Writing, func(tx txn, st *standing) error {
		now, err := st.look(tx, look.settings, look.share)
		if err != nil {
			return err
		}
		if now.Answer != nil || now.Cut != look.Cut || !slices.Equal(now.Fresh, look.Fresh) {
			return database.Refuse(ErrChanged)
		}
		locks := st.locks(look.share)
		if entry, err = st.record(tx, locks, run); err != nil {
			return err
		}
		return st.spend(tx, locks, "the holdout was opened", entry.ID, answer)
	})
	return entry, err
}

func (st *standing) look(tx txn, settings string, share float64) (Look, error) {
	look := Look{settings: settings, share: share}
	locks := st.locks(share)
	spendings, err := tx.spendings(locks)
	if err != nil {
		return Look{}, err
	}
	first := earliest(locks)
	if first < 0 {
		id, answer, err := st.storedAnswer(tx, locks, settings)
		if errors.Is(err, sql.ErrNoRows) {
			err = database.Refuse(&SpentError{spendings[latestSpending(locks)]})
		}
		look.Answer, look.Opened = answer, spendings[id]
		return look, err
	}
	look.Cut = locks[first].cut
	seen := false
	for s, lock := range locks {
		var why string
		switch {
		case lock.spent != 0:
			why, seen = fmt.Sprintf("its holdout was %s", spendings[lock.spent]), true
		case st.last(s) < look.Cut:
			why = "its bars end before the locked dates"
		case lock.scored >= look.Cut:
			why, seen = "a run has scored it up to "+st.frame.Stamp.Format(lock.scored), true
		default:
			look.Fresh = append(look.Fresh, st.frame.Symbols[s])
			continue
		}
		look.LeftOut = append(look.LeftOut, LeftOut{st.frame.Symbols[s], why})
	}
	switch {
	case len(look.Fresh) > 0:
		return look, nil
	case seen:
		return Look{}, database.Refuse(&SpentError{spendings[latestSpending(locks)]})
	case share == 0 && len(st.related()) == 0:
		return Look{}, database.Refuse(errors.New("no dates are locked, and split.holdout = 0 locks none; give it a share, such as 0.1"))
	}
	return Look{}, database.Refuse(fmt.Errorf("these bars end before the locked dates, which start at %s; use the file that holds them",
		st.frame.Stamp.Format(look.Cut)))
}

// storedAnswer finds the answer that these settings got on this market, and
// not on a part of it or on a panel that holds it.
func (st *standing) storedAnswer(tx txn, locks []state, settings string) (spending int64, answer []byte, err error) {
	spent := make([]int64, len(locks))
	for i, lock := range locks {
		spent[i] = lock.spent
	}
	err = tx.Row(`SELECT s.id, answer FROM spendings s JOIN runs r ON r.id = s.run JOIN markets m ON m.id = r.market
		WHERE s.id IN (SELECT value FROM json_each(?)) AND answer IS NOT NULL AND settings = ? AND size = ?
		AND size = (SELECT count(*) FROM members WHERE market = m.id AND series IN (SELECT value FROM json_each(?)))
		ORDER BY s.id DESC`,
		list(distinct(spent)), settings, len(distinct(st.hashes)), list(st.related())).Scan(&spending, &answer)
	return spending, answer, err
}
