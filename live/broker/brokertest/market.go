package brokertest

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// List adds a symbol, or changes it and its price.
func (s *Server) List(symbol string, a Asset) {
	defer s.lock()()
	s.assets[symbol] = a
}

// Hold sets a position behind the client's back.
func (s *Server) Hold(symbol string, shares float64) {
	defer s.lock()()
	s.positions[symbol] = decimal.NewFromFloat(shares)
}

// Held returns a position.
func (s *Server) Held(symbol string) float64 {
	defer s.lock()()
	return s.positions[symbol].InexactFloat64()
}

// SetOpen closes the market, so that orders in stocks queue, or opens it and fills them.
func (s *Server) SetOpen(open bool) {
	defer s.lock()()
	s.closed = !open
	for _, o := range s.orders {
		if o.Status == "accepted" {
			s.start(o)
		}
	}
}

// Fill fills the rest of every working order.
func (s *Server) Fill() {
	defer s.lock()()
	for _, o := range s.orders {
		if o.working() {
			s.fill(o, o.left())
		}
	}
}

// Expire ends every working order, as the close does.
func (s *Server) Expire() {
	defer s.lock()()
	for _, o := range s.orders {
		if o.working() {
			o.Status = "expired"
		}
	}
}

func isPair(symbol string) bool { return strings.Contains(symbol, "/") }

func (s *Server) price(symbol string) decimal.Decimal {
	return decimal.NewFromFloat(s.assets[symbol].Price)
}

// start fills what fills at once.
func (s *Server) start(o *order) {
	switch a := s.assets[o.Symbol]; {
	case s.closed && !isPair(o.Symbol):
	case a.RejectLater:
		o.Status = "rejected"
	case a.Part > 0:
		s.fill(o, o.Qty.Mul(decimal.NewFromFloat(a.Part)).Floor())
	default:
		s.fill(o, o.Qty)
	}
}

func (s *Server) fill(o *order, qty decimal.Decimal) {
	if o.Status = "new"; qty.IsZero() {
		return
	}
	price := s.price(o.Symbol)
	paid := qty.Mul(price)
	if o.FilledAvgPrice != nil {
		paid = paid.Add(o.FilledQty.Mul(*o.FilledAvgPrice))
	}
	o.FilledQty = o.FilledQty.Add(qty)
	o.FilledAvgPrice, o.Status = new(paid.Div(o.FilledQty)), "partially_filled"
	if o.left().IsZero() {
		o.Status = "filled"
	}
	s.positions[o.Symbol] = s.positions[o.Symbol].Add(o.signed(qty))
	s.cash = s.cash.Sub(o.signed(qty).Mul(price))
}

// worth returns the equity, and the buying power that positions and working orders leave.
func (s *Server) worth() (equity, power decimal.Decimal) {
	equity, used := s.cash, decimal.Zero
	for symbol, qty := range s.positions {
		value := qty.Mul(s.price(symbol))
		equity, used = equity.Add(value), used.Add(value.Abs())
	}
	for _, o := range s.orders {
		if o.working() && !s.reduces(o) {
			used = used.Add(o.left().Mul(s.price(o.Symbol)))
		}
	}
	return equity, equity.Add(equity).Sub(used)
}

func (s *Server) account(*http.Request) answer {
	equity, power := s.worth()
	return answer{http.StatusOK, object{
		"status": "ACTIVE", "cash": s.cash, "equity": equity, "buying_power": power, "multiplier": "2",
		"shorting_enabled": true, "trading_blocked": false, "account_blocked": false,
	}}
}

func (s *Server) clock(*http.Request) answer {
	return answer{http.StatusOK, object{"timestamp": s.now, "is_open": !s.closed, "next_close": s.now.Add(time.Hour)}}
}

// Announce publishes a split that takes effect on a date. It changes no price or position.
func (s *Server) Announce(symbol string, exDate time.Time, newShares, oldShares int) {
	defer s.lock()()
	s.splits = append(s.splits, object{
		"ca_type": "split", "initiating_symbol": symbol, "target_symbol": symbol, "ex_date": exDate.UTC().Format(time.DateOnly),
		"new_rate": strconv.Itoa(newShares), "old_rate": strconv.Itoa(oldShares), "cash": nil,
	})
}

func (s *Server) announcements(r *http.Request) answer {
	q := r.URL.Query()
	since, badSince := time.Parse(time.DateOnly, q.Get("since"))
	until, badUntil := time.Parse(time.DateOnly, q.Get("until"))
	if badSince != nil || badUntil != nil || until.Before(since) || until.After(since.AddDate(0, 0, 90)) || q.Get("ca_types") != "split" || q.Get("date_type") != "ex_date" {
		s.tb.Errorf("announcements were asked for with %v", q)
	}
	list := []object{}
	for _, split := range s.splits {
		if date, _ := split["ex_date"].(string); q.Get("since") <= date && date <= q.Get("until") {
			list = append(list, split)
		}
	}
	return answer{http.StatusOK, list}
}

func (s *Server) listPositions(*http.Request) answer {
	list := []object{}
	for symbol, qty := range s.positions {
		if side, ok := map[int]string{1: "long", -1: "short"}[qty.Sign()]; ok {
			list = append(list, object{"symbol": strings.ReplaceAll(symbol, "/", ""), "side": side, "qty": qty, "current_price": s.price(symbol)})
		}
	}
	return answer{http.StatusOK, list}
}

func (s *Server) asset(r *http.Request) answer {
	symbol := r.PathValue("symbol")
	a, ok := s.assets[symbol]
	if !ok {
		return refuse(http.StatusNotFound, "asset not found")
	}
	return answer{http.StatusOK, object{"symbol": symbol, "tradable": true, "fractionable": !a.WholeShares, "shortable": !a.HardToBorrow && !isPair(symbol)}}
}
