// Package brokertest is a local stand-in for Alpaca's paper service. It enforces
// the service's rules on orders and its rate limit, and injects faults.
package brokertest

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/assay/assay/live/broker"
)

// The keys that the server accepts.
const (
	KeyID  = "test-key-id"
	Secret = "test-secret"
)

// Server holds one account, with 100,000 in cash and twice that to buy with. Its
// market is open, and orders fill at once at the listed price. It is also the
// clock of its clients, on which sleeping takes no time.
type Server struct {
	tb      testing.TB
	address netip.AddrPort

	mu        sync.Mutex
	now       time.Time
	closed    bool
	cash      decimal.Decimal
	assets    map[string]Asset
	positions map[string]decimal.Decimal
	orders    []*order
	splits    []object // announced
	faults    func(*http.Request) Fault
	minute    time.Time // that calls counts in
	calls     int
}

// Asset is a symbol that the server trades.
type Asset struct {
	Price        float64
	WholeShares  bool // it is not fractionable
	HardToBorrow bool
	// Part is the share of an order that fills at first; 0 means all. The rest
	// waits for [Server.Fill] or [Server.Expire].
	Part float64
	// RejectLater makes orders be accepted, and rejected when they would fill.
	RejectLater bool
}

// New starts a server that lasts as long as the test, and puts its keys in the
// environment. A request that names any host but the paper one fails the test.
func New(tb testing.TB) *Server {
	tb.Setenv("APCA_API_KEY_ID", KeyID)
	tb.Setenv("APCA_API_SECRET_KEY", Secret)
	s := &Server{
		tb: tb, now: time.Now(), cash: decimal.NewFromInt(100_000),
		assets: map[string]Asset{}, positions: map[string]decimal.Decimal{},
	}
	server := httptest.NewServer(s.handler())
	tb.Cleanup(server.Close)
	s.address = netip.MustParseAddrPort(server.Listener.Addr().String())
	return s
}

// Options returns what points a client at the server.
func (s *Server) Options() broker.Options {
	return broker.Options{Loopback: s.address, Clock: s, Timeout: 300 * time.Millisecond}
}

// Broker returns a new client of the server, as a restarted process would have.
func (s *Server) Broker() broker.Broker {
	s.tb.Helper()
	b, err := broker.Alpaca(s.Options())
	if err != nil {
		s.tb.Fatal(err)
	}
	return b
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// Now returns the server's time, which starts as the real one.
func (s *Server) Now() time.Time {
	defer s.lock()()
	return s.now
}

// Sleep moves the server's time on.
func (s *Server) Sleep(ctx context.Context, d time.Duration) error {
	defer s.lock()()
	s.now = s.now.Add(d)
	return ctx.Err()
}

// A Fault is what goes wrong with a request.
type Fault int

// Those that end in After strike once the request has taken effect.
const (
	None Fault = iota
	Timeout
	TimeoutAfter
	Drop // the connection
	DropAfter
	TooMany     // 429
	Unavailable // 503, as a web page
	ErrorAfter  // 500, quoting the secret
)

// Inject has choose pick the fault of each request from now on; nil ends them.
// It is called for one request at a time, and must not call the server.
func (s *Server) Inject(choose func(*http.Request) Fault) {
	defer s.lock()()
	s.faults = choose
}

// An answer is a status and what goes with it as JSON.
type answer struct {
	status int
	body   any
}

type object = map[string]any

func refuse(status int, message string) answer {
	return answer{status, object{"code": status * 100_000, "message": message}}
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, act := range map[string]func(*http.Request) answer{
		"GET /v2/account": s.account, "GET /v2/clock": s.clock, "GET /v2/positions": s.listPositions,
		"GET /v2/assets/{symbol}": s.asset, "GET /v2/orders": s.listOrders, "POST /v2/orders": s.place,
		"GET /v2/orders:by_client_order_id": s.find, "DELETE /v2/orders/{id}": s.cancel,
		"GET /v2/corporate_actions/announcements": s.announcements,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			a, fault := s.serve(w.Header(), r, act)
			deliver(w, r, a, fault)
		})
	}
	return mux
}

func (s *Server) serve(h http.Header, r *http.Request, act func(*http.Request) answer) (answer, Fault) {
	const perMinute = 200
	defer s.lock()()
	if r.Host != broker.PaperHost {
		s.tb.Errorf("a request named the host %s", r.Host)
	}
	if r.Header.Get("APCA-API-KEY-ID") != KeyID || r.Header.Get("APCA-API-SECRET-KEY") != Secret || r.Header.Get("Authorization") != "" {
		return refuse(http.StatusUnauthorized, "unauthorized"), None
	}
	s.now = s.now.Add(time.Millisecond)
	if minute := s.now.Truncate(time.Minute); !minute.Equal(s.minute) {
		s.minute, s.calls = minute, 0
	}
	s.calls++
	h.Set("X-RateLimit-Limit", strconv.Itoa(perMinute))
	h.Set("X-RateLimit-Remaining", strconv.Itoa(max(perMinute-s.calls, 0)))
	h.Set("X-RateLimit-Reset", strconv.FormatInt(s.minute.Unix()+60, 10))
	fault := None
	if s.faults != nil {
		fault = s.faults(r)
	}
	switch {
	case s.calls > perMinute || fault == TooMany:
		return refuse(http.StatusTooManyRequests, "too many requests"), None
	case fault == Timeout || fault == Drop || fault == Unavailable:
		return answer{}, fault
	}
	return act(r), fault
}

func deliver(w http.ResponseWriter, r *http.Request, a answer, fault Fault) {
	switch fault {
	case Timeout, TimeoutAfter:
		_, _ = io.Copy(io.Discard, r.Body) // until then, the client's leaving is not noticed
		<-r.Context().Done()
		return
	case Drop, DropAfter:
		panic(http.ErrAbortHandler)
	case Unavailable:
		http.Error(w, "<html>Service Unavailable</html>", http.StatusServiceUnavailable)
		return
	case ErrorAfter:
		a = refuse(http.StatusInternalServerError, "internal error for "+Secret)
	}
	w.WriteHeader(a.status)
	if a.body != nil {
		_ = json.NewEncoder(w).Encode(a.body) // the client may have gone
	}
}
