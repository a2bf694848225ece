package brokertest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/shopspring/decimal"
)

type order struct {
	ID             string           `json:"id"`
	ClientOrderID  string           `json:"client_order_id"`
	Symbol         string           `json:"symbol"`
	Side           string           `json:"side"`
	Type           string           `json:"type"`
	TimeInForce    string           `json:"time_in_force"`
	Status         string           `json:"status"`
	Qty            decimal.Decimal  `json:"qty"`
	Notional       *decimal.Decimal `json:"notional"`
	FilledQty      decimal.Decimal  `json:"filled_qty"`
	FilledAvgPrice *decimal.Decimal `json:"filled_avg_price"`
	SubmittedAt    time.Time        `json:"submitted_at"`
}

func (o *order) working() bool {
	return !slices.Contains([]string{"filled", "canceled", "expired", "rejected"}, o.Status)
}

func (o *order) left() decimal.Decimal { return o.Qty.Sub(o.FilledQty) }

func (o *order) signed(qty decimal.Decimal) decimal.Decimal {
	if o.Side == "sell" {
		return qty.Neg()
	}
	return qty
}

func (s *Server) reduces(o *order) bool {
	return s.positions[o.Symbol].Mul(o.signed(o.Qty)).IsNegative()
}

// Order is an order that the server accepted.
type Order struct {
	ClientID, Symbol string
	Shares           float64 // negative for a sale
	Status           string  // in Alpaca's words
}

// Orders returns every order that was accepted, oldest first.
func (s *Server) Orders() (orders []Order) {
	defer s.lock()()
	for _, o := range s.orders {
		orders = append(orders, Order{o.ClientOrderID, o.Symbol, o.signed(o.Qty).InexactFloat64(), o.Status})
	}
	return orders
}

func (s *Server) place(r *http.Request) answer {
	o := new(order)
	if err := json.NewDecoder(r.Body).Decode(o); err != nil || o.Notional != nil {
		return refuse(http.StatusBadRequest, "the body must be JSON, with qty and no notional")
	}
	if why := s.invalid(o); why != "" {
		return refuse(http.StatusUnprocessableEntity, why)
	}
	// The service does not say which comes first, and this way round is harder on a client.
	if why := s.forbidden(o); why != "" {
		return refuse(http.StatusForbidden, why)
	}
	if s.byClientID(o.ClientOrderID) != nil {
		return answer{http.StatusUnprocessableEntity, object{"code": 40010001, "message": "client_order_id must be unique"}}
	}
	o.ID, o.Status, o.SubmittedAt = fmt.Sprintf("00000000-0000-4000-8000-%012d", len(s.orders)), "accepted", s.now
	s.orders = append(s.orders, o)
	accepted := *o
	s.start(o)
	return answer{http.StatusOK, accepted}
}

func (s *Server) invalid(o *order) string {
	_, listed := s.assets[o.Symbol]
	switch {
	case !listed:
		return fmt.Sprintf("asset %q not found", o.Symbol)
	case o.ClientOrderID == "" || len(o.ClientOrderID) > 48:
		return "the client's id must have 1 to 48 characters"
	case o.Type != "market" || o.Side != "buy" && o.Side != "sell":
		return "invalid type or side"
	case !o.Qty.IsPositive() || !o.Qty.Equal(o.Qty.Round(9)):
		return "qty must be positive, with at most 9 decimals"
	case isPair(o.Symbol) && o.TimeInForce != "gtc" && o.TimeInForce != "ioc", !isPair(o.Symbol) && o.TimeInForce != "day":
		return "invalid time_in_force"
	case o.Side == "buy" && o.Qty.Mul(s.price(o.Symbol)).LessThan(decimal.NewFromInt(1)):
		return "cost basis must be at least 1"
	}
	return ""
}

func (s *Server) forbidden(o *order) string {
	a, available := s.assets[o.Symbol], s.positions[o.Symbol].Abs()
	for _, other := range s.orders {
		if other.working() && other.Symbol == o.Symbol {
			if other.Side != o.Side {
				return "an opposite order is still open"
			}
			available = available.Sub(other.left())
		}
	}
	switch {
	case a.WholeShares && !o.Qty.IsInteger():
		return fmt.Sprintf("asset %q is not fractionable", o.Symbol)
	case s.reduces(o) && o.Qty.GreaterThan(available):
		return fmt.Sprintf("insufficient qty available for order (requested: %v, available: %v)", o.Qty, available)
	case s.reduces(o):
		return ""
	case o.Side == "sell" && (a.HardToBorrow || isPair(o.Symbol)):
		return fmt.Sprintf("asset %q cannot be sold short", o.Symbol)
	case o.Side == "sell" && !o.Qty.IsInteger():
		return "fractional orders cannot be sold short"
	}
	if _, power := s.worth(); o.Qty.Mul(s.price(o.Symbol)).GreaterThan(power) {
		return "insufficient buying power"
	}
	return ""
}

func (s *Server) byClientID(id string) *order {
	if i := slices.IndexFunc(s.orders, func(o *order) bool { return o.ClientOrderID == id }); i >= 0 {
		return s.orders[i]
	}
	return nil
}

func (s *Server) find(r *http.Request) answer {
	if o := s.byClientID(r.FormValue("client_order_id")); o != nil {
		return answer{http.StatusOK, *o}
	}
	return refuse(http.StatusNotFound, "order not found")
}

func (s *Server) listOrders(r *http.Request) answer {
	status := cmp.Or(r.FormValue("status"), "open")
	after, _ := time.Parse(time.RFC3339, r.FormValue("after")) // the zero time if absent
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	list := []order{}
	for _, o := range s.orders {
		if o.SubmittedAt.After(after) && (status == "all" || o.working() == (status == "open")) {
			list = append(list, *o)
		}
	}
	if r.FormValue("direction") != "asc" {
		slices.Reverse(list)
	}
	return answer{http.StatusOK, list[:min(len(list), cmp.Or(limit, 50), 500)]}
}

func (s *Server) cancel(r *http.Request) answer {
	i := slices.IndexFunc(s.orders, func(o *order) bool { return o.ID == r.PathValue("id") })
	switch {
	case i < 0:
		return refuse(http.StatusNotFound, "order not found")
	case !s.orders[i].working():
		return refuse(http.StatusUnprocessableEntity, "order is not cancelable")
	}
	s.orders[i].Status = "canceled"
	return answer{status: http.StatusNoContent}
}
