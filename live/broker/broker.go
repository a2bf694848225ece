// Package broker brings an account at a paper broker to a set of target weights.
// It trades no real money: [Alpaca] can reach only Alpaca's paper service.
//
// [Sync], [Flatten] and [Review] keep no state. Each order's id follows from the
// account, the decision and the symbol, so the broker's own records say what has
// been done, and calling again after any interruption finishes the job.
package broker

import (
	"context"
	"time"
)

// A Broker holds positions and takes market orders. It need not be safe for
// concurrent use. Symbols are in upper case; a pair's slash may be left out.
type Broker interface {
	// Equity returns the value of the whole account at the broker.
	Equity(ctx context.Context) (float64, error)
	// IsOpen reports whether the stock market is trading now.
	IsOpen(ctx context.Context) (bool, error)
	// Fractional reports whether the symbol can be held in parts of a share.
	Fractional(ctx context.Context, symbol string) (bool, error)
	// Splits returns the new shares for each old one, by symbol, of the splits that
	// take effect after a date, up to the session in which an order sent now would fill.
	Splits(ctx context.Context, after time.Time) (map[string]float64, error)
	// Positions returns what is held, by symbol.
	Positions(ctx context.Context) (map[string]Position, error)
	// Orders returns every working order, and every other sent after since.
	Orders(ctx context.Context, since time.Time) ([]Order, error)
	// Submit sends an order's ID, Symbol and Shares. If the broker has that ID
	// already, it returns that order and adds none. A refusal is no error, but
	// an order that is [Rejected].
	Submit(ctx context.Context, o Order) (Order, error)
	// Cancel asks for a working order to end. It may still fill.
	Cancel(ctx context.Context, o Order) error
	// Pause waits before the next look at working orders.
	Pause(ctx context.Context) error
}

// Position is what a broker holds of a symbol.
type Position struct {
	Shares float64 // negative when short
	Price  float64 // the broker's latest, or 0
}

// State is how far an order has come.
type State string

// All but Working are final.
const (
	Working   State = "working"
	Filled    State = "filled"
	Cancelled State = "cancelled" // or expired, perhaps after filling in part
	Rejected  State = "rejected"
)

// Order is a market order. Shares and Filled are negative for a sale.
type Order struct {
	ID       string  `json:"id"`                  // ours
	BrokerID string  `json:"broker_id,omitempty"` // empty if it was refused outright
	Symbol   string  `json:"symbol"`
	Shares   float64 `json:"shares"`
	State    State   `json:"state"`
	Filled   float64 `json:"filled"`
	Price    float64 `json:"price"`            // the mean of what has filled, or 0
	Reason   string  `json:"reason,omitempty"` // for a rejection
}

// Report says where a decision stands. Its symbols are spelt as the caller's.
type Report struct {
	Sent      []Order `json:"sent"`      // by this call, as the broker first answered
	Cancelled []Order `json:"cancelled"` // by this call: what earlier decisions had left working

	// These cover the decision's orders from every call, so store them by ID.
	Fills    []Order `json:"fills"` // filled wholly or in part; final unless Working
	Rejected []Order `json:"rejected"`

	Differences []Difference       `json:"differences"`
	Wanted      map[string]float64 `json:"wanted"` // shares
	Held        map[string]float64 `json:"held"`
	// Splits has the new shares for each old one, where a split was announced or the
	// broker's price is too far from the target's for an ordinary move. Wanted allows for them.
	Splits map[string]float64 `json:"splits"`

	// Pending lists the symbols that wait on an order, as when the market is
	// closed, or for a split to take effect. Call again later: a reversal opens only once its close has filled.
	Pending []string `json:"pending"`
	// Done is set when nothing is pending and the broker holds what was wanted.
	Done bool `json:"done"`
}

// Difference is a position that is not what it should be.
type Difference struct {
	Symbol   string  `json:"symbol"`
	Held     float64 `json:"held"`
	Expected float64 `json:"expected"`
	// Before is set if it was found before trading, against [Target.Expected].
	// Otherwise it is what remains once the decision's orders have ended.
	Before bool `json:"before"`
}
