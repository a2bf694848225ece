package trade

// Trade is a round trip in one symbol: from flat or a reversal, through any
// changes of size, to flat or a reversal.
type Trade struct {
	Symbol                int // its index among the symbols
	Side                  Side
	EntryBar, ExitBar     int
	EntryPrice, ExitPrice float64 // of the first and last fills; an open trade ends at its last close
	Profit                float64 // net of fees, as a share of the starting equity
	Return                float64 // Profit over the most that the position ever cost
	Reason                Reason
}

// Open reports whether the position was still held at the end, and so has paid no fee to exit.
func (t Trade) Open() bool { return t.Reason == StillOpen || t.Reason == Delisted }

// Side is the sign of a position.
type Side int8

// The two sides.
const (
	Long  Side = 1
	Short Side = -1
)

func (s Side) String() string {
	if s == Short {
		return "short"
	}
	return "long"
}

// Reason says why a trade ended.
type Reason uint8

// The reasons for which a trade ends.
const (
	Signal     Reason = iota // the target went flat or changed side
	StopLoss                 // the price reached the stop
	TakeProfit               // the price reached the profit target
	Ruin                     // the account had nothing left
	Delisted                 // the symbol's bars ended before the run did
	StillOpen                // the run ended
)

func (r Reason) String() string {
	return [...]string{"signal", "stop-loss", "take-profit", "ruin", "delisted", "open"}[r]
}

// trade returns the trade under way as if it ended at the last price.
func (p *Position) trade(symbol, bar int, why Reason) Trade {
	side, profit := Long, p.Proceeds+float64(p.Shares*p.Price) // unfused, so that an unmoved price gains exactly 0
	if p.Shares < 0 {
		side = Short
	}
	return Trade{symbol, side, p.EntryBar, bar, p.EntryPrice, p.Price, profit, profit / p.Outlay, why}
}
