package broker

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/alpacahq/alpaca-trade-api-go/v3/alpaca"
	"github.com/shopspring/decimal"
)

// Alpaca returns Alpaca's paper service, with the keys in APCA_API_KEY_ID and
// APCA_API_SECRET_KEY. No setting or variable can point it at the live service.
// It makes no request.
func Alpaca(o Options) (Broker, error) {
	c, err := connect(o)
	if err != nil {
		return nil, err
	}
	return &paper{c, map[string]bool{}}, nil
}

type paper struct {
	*connection
	fractional map[string]bool
}

func (p *paper) Equity(ctx context.Context) (float64, error) {
	account, err := fetch(ctx, p.connection, "reading the account", (*alpaca.Client).GetAccount)
	switch {
	case err != nil:
		return 0, err
	case account.TradingBlocked || account.AccountBlocked:
		return 0, errors.New("the paper account is blocked from trading; see Alpaca's dashboard")
	}
	return account.Equity.InexactFloat64(), nil
}

func (p *paper) IsOpen(ctx context.Context) (bool, error) {
	clock, err := fetch(ctx, p.connection, "reading the clock", (*alpaca.Client).GetClock)
	return err == nil && clock.IsOpen, err
}

func (p *paper) Splits(ctx context.Context, after time.Time) (map[string]float64, error) {
	const longestSearch = 80 // days; the service allows 90
	clock, err := fetch(ctx, p.connection, "reading the clock", (*alpaca.Client).GetClock)
	if err != nil {
		return nil, err
	}
	// A session's close is on its own date, in New York and in UTC alike.
	request := alpaca.GetAnnouncementsRequest{
		CATypes: []string{"split"}, DateType: alpaca.ExDate,
		Since: after.UTC().Truncate(24*time.Hour).AddDate(0, 0, 1), Until: clock.NextClose.UTC(),
	}
	if earliest := request.Until.AddDate(0, 0, -longestSearch); request.Since.Before(earliest) {
		request.Since = earliest
	}
	splits := map[string]float64{}
	if request.Since.After(request.Until) {
		return splits, nil
	}
	announced, err := fetch(ctx, p.connection, "reading announced splits", func(c *alpaca.Client) ([]alpaca.Announcement, error) {
		return c.GetAnnouncements(request)
	})
	if notFound(err) { // a service without the list leaves only prices to show a split
		return splits, nil
	}
	for _, a := range announced { // a revised announcement repeats the first, so ratios are not compounded
		old, _ := strconv.ParseFloat(a.OldRate, 64) // a rate may be missing
		if now, _ := strconv.ParseFloat(a.NewRate, 64); old > 0 && now > 0 && now != old {
			splits[cmp.Or(a.InitiatingSymbol, a.TargetSymbol)] = now / old
		}
	}
	return splits, err
}

func (p *paper) Pause(ctx context.Context) error { return p.Clock.Sleep(ctx, time.Second) }

func (p *paper) Fractional(ctx context.Context, symbol string) (bool, error) {
	if _, ok := p.fractional[symbol]; !ok {
		asset, err := fetch(ctx, p.connection, "looking up "+symbol, func(c *alpaca.Client) (*alpaca.Asset, error) {
			return c.GetAsset(url.PathEscape(symbol))
		})
		if err != nil && !notFound(err) { // an unknown symbol is left for its order to report
			return false, err
		}
		p.fractional[symbol] = err == nil && asset.Fractionable
	}
	return p.fractional[symbol], nil
}

func (p *paper) Positions(ctx context.Context) (map[string]Position, error) {
	positions, err := fetch(ctx, p.connection, "reading positions", (*alpaca.Client).GetPositions)
	held := map[string]Position{}
	for _, position := range positions {
		found := Position{Shares: position.Qty.InexactFloat64()}
		if position.CurrentPrice != nil {
			found.Price = position.CurrentPrice.InexactFloat64()
		}
		held[position.Symbol] = found
	}
	return held, err
}

// Orders reads the open ones first, so that one which ends meanwhile is not missed.
func (p *paper) Orders(ctx context.Context, since time.Time) ([]Order, error) {
	var orders []Order
	place := map[string]int{}
	for _, request := range []alpaca.GetOrdersRequest{{Status: "open"}, {Status: "all", After: since.UTC()}} {
		err := p.list(ctx, request, func(o Order) {
			if i, ok := place[o.BrokerID]; ok {
				orders[i] = o
			} else {
				place[o.BrokerID], orders = len(orders), append(orders, o)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return orders, nil
}

// list pages by time. The SDK sends whole seconds, so pages overlap.
func (p *paper) list(ctx context.Context, request alpaca.GetOrdersRequest, add func(Order)) error {
	request.Limit, request.Direction = 500, "asc"
	for {
		page, err := fetch(ctx, p.connection, "reading orders", func(c *alpaca.Client) ([]alpaca.Order, error) { return c.GetOrders(request) })
		if err != nil {
			return err
		}
		for i := range page {
			add(orderOf(&page[i]))
		}
		if len(page) < request.Limit {
			return nil
		}
		after := page[len(page)-1].SubmittedAt.Truncate(time.Second).Add(-time.Second).UTC()
		if !after.After(request.After) {
			return errors.New("reading orders at Alpaca: too many were sent in one second to list them")
		}
		request.After = after
	}
}

func orderOf(from *alpaca.Order) Order {
	o := Order{ID: from.ClientOrderID, BrokerID: from.ID, Symbol: from.Symbol, State: Working, Filled: from.FilledQty.InexactFloat64()}
	if from.Qty != nil {
		o.Shares = from.Qty.InexactFloat64()
	}
	if from.FilledAvgPrice != nil {
		o.Price = from.FilledAvgPrice.InexactFloat64()
	}
	if from.Side == alpaca.Sell {
		o.Shares, o.Filled = 0-o.Shares, 0-o.Filled // not -0
	}
	switch from.Status {
	case "filled":
		o.State = Filled
	case "canceled", "expired":
		o.State = Cancelled
	case "rejected", "replaced": // whoever replaced an order has taken it over
		o.State, o.Reason = Rejected, from.Status+" after it was accepted"
	}
	return o
}

func (p *paper) Submit(ctx context.Context, o Order) (Order, error) {
	request := alpaca.PlaceOrderRequest{
		ClientOrderID: o.ID, Symbol: o.Symbol, Qty: new(decimal.NewFromFloat(math.Abs(o.Shares)).Round(9)),
		Side: alpaca.Buy, Type: alpaca.Market, TimeInForce: alpaca.Day,
	}
	if o.Shares < 0 {
		request.Side = alpaca.Sell
	}
	if isPair(o.Symbol) {
		request.TimeInForce = alpaca.GTC
	}
	var last error // of the latest attempt to place it
	err := p.retry("ordering "+o.Symbol, func() error {
		if last != nil {
			// It may have arrived all the same.
			if found, err := p.find(ctx, &o); found || err != nil {
				return err
			}
		}
		var placed *alpaca.Order
		placed, last = once(ctx, p.connection, func(c *alpaca.Client) (*alpaca.Order, error) { return c.PlaceOrder(request) })
		if last == nil {
			o = orderOf(placed)
			return nil
		}
		return p.refused(ctx, &o, last)
	})
	return o, err
}

// refused turns the broker's no into a rejection, unless the order exists: the
// first copy of a duplicate may be what holds the shares or the buying power.
func (p *paper) refused(ctx context.Context, o *Order, err error) error {
	f, ok := failed(err)
	if !ok || f.status != http.StatusBadRequest && f.status != http.StatusForbidden && !notFound(err) {
		return err
	}
	if found, err := p.find(ctx, o); found || err != nil {
		return err
	}
	if strings.Contains(f.message, "client_order_id") {
		return &failure{message: "the order exists, but cannot be read yet"}
	}
	o.State, o.Reason = Rejected, f.message
	return nil
}

// find replaces o with the broker's order of that ID, if it has one.
func (p *paper) find(ctx context.Context, o *Order) (found bool, err error) {
	placed, err := once(ctx, p.connection, func(c *alpaca.Client) (*alpaca.Order, error) { return c.GetOrderByClientOrderID(o.ID) })
	if notFound(err) {
		return false, nil
	}
	if err == nil {
		*o = orderOf(placed)
	}
	return err == nil, err
}

func (p *paper) Cancel(ctx context.Context, o Order) error {
	_, err := fetch(ctx, p.connection, "cancelling an order in "+o.Symbol, func(c *alpaca.Client) (struct{}, error) {
		return struct{}{}, c.CancelOrder(url.PathEscape(o.BrokerID))
	})
	if notFound(err) { // it is too late
		return nil
	}
	return err
}
