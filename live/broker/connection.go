package broker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/alpacahq/alpaca-trade-api-go/v3/alpaca"

	"github.com/assay/assay/internal/remote"
	"github.com/assay/assay/internal/setting"
)

// PaperHost is the only host that requests ever name.
const PaperHost = "paper-api.alpaca.markets"

const (
	attempts = 6
	maxReply = 32 << 20 // bytes
)

// Options are for tests. The zero value reaches the paper service.
type Options struct {
	// Loopback sends the requests, unencrypted, to a server on this machine.
	Loopback netip.AddrPort
	Clock    remote.Clock  // default: the system's
	Timeout  time.Duration // of one request; default 10 s
}

// connection makes the SDK's calls within the rate limit, under a context, and
// again after each fault that may pass. The SDK does none of these itself.
type connection struct {
	Options
	keys      remote.Keys
	limiter   remote.Limiter
	transport http.RoundTripper
}

func connect(o Options) (*connection, error) {
	if o.Loopback.IsValid() && !o.Loopback.Addr().IsLoopback() {
		return nil, setting.Errorf("", "%v is not a loopback address; orders go only to %s or to this machine", o.Loopback, PaperHost)
	}
	o.Clock, o.Timeout = cmp.Or(o.Clock, remote.System), cmp.Or(o.Timeout, 10*time.Second)
	c := &connection{
		Options: o, limiter: remote.Limiter{PerMinute: 200}, transport: http.DefaultTransport,
		keys: remote.Keys{
			remote.ReadKey("APCA_API_KEY_ID", "APCA-API-KEY-ID", ""),
			remote.ReadKey("APCA_API_SECRET_KEY", "APCA-API-SECRET-KEY", ""),
		},
	}
	return c, c.keys.Sign(http.Header{})
}

// A failure is a call that did not succeed, in words that hold no key.
type failure struct {
	status  int // 0 if no reply came
	message string
}

func (f *failure) Error() string {
	if f.status == 0 {
		return f.message
	}
	return fmt.Sprintf("HTTP %d (%s)", f.status, f.message)
}

// passing covers a reply of 200 that could not be read, too.
func (f *failure) passing() bool {
	return f.status < 300 || f.status >= 500 || f.status == http.StatusTooManyRequests || f.status == http.StatusRequestTimeout
}

func failed(err error) (*failure, bool) { return errors.AsType[*failure](err) }

// notFound allows for either answer to a request about what does not exist.
func notFound(err error) bool {
	f, ok := failed(err)
	return ok && (f.status == http.StatusNotFound || f.status == http.StatusUnprocessableEntity)
}

// retry repeats try while it fails in a way that may pass.
func (c *connection) retry(doing string, try func() error) error {
	for attempt := 1; ; attempt++ {
		err := try()
		f, ok := failed(err)
		switch {
		case err == nil:
			return nil
		case ok && (f.status == http.StatusUnauthorized || f.status == http.StatusForbidden):
			return fmt.Errorf("%s at Alpaca: %w; check that APCA_API_KEY_ID and APCA_API_SECRET_KEY are the keys of a paper account", doing, err)
		case !ok || !f.passing():
			return fmt.Errorf("%s at Alpaca: %w", doing, err)
		case attempt == attempts:
			return fmt.Errorf("%s at Alpaca: gave up after %d attempts: %w", doing, attempts, err)
		}
		c.limiter.BackOff(c.Clock.Now(), attempt)
	}
}

// once makes one call of the SDK.
func once[T any](ctx context.Context, c *connection, call func(*alpaca.Client) (T, error)) (value T, err error) {
	if err := cmp.Or(ctx.Err(), c.limiter.Wait(ctx, c.Clock)); err != nil {
		return value, err
	}
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	x := &exchange{connection: c, ctx: limited}
	value, err = call(alpaca.NewClient(alpaca.ClientOpts{
		BaseURL:    "https://" + PaperHost, // left empty, it would be the live host
		RetryLimit: -1,                     // its own retry ignores the rate limit's headers
		HTTPClient: &http.Client{Transport: x, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}))
	if err == nil || ctx.Err() != nil {
		return value, ctx.Err()
	}
	return value, &failure{x.status, c.explain(err)}
}

// fetch makes a call that is safe to repeat.
func fetch[T any](ctx context.Context, c *connection, doing string, call func(*alpaca.Client) (T, error)) (value T, err error) {
	err = c.retry(doing, func() (err error) {
		value, err = once(ctx, c, call)
		return err
	})
	return value, err
}

func (c *connection) explain(err error) string {
	text := err.Error()
	if refusal, ok := errors.AsType[*alpaca.APIError](err); ok {
		text = cmp.Or(refusal.Message, refusal.Body)
	} else if os.IsTimeout(err) {
		text = fmt.Sprintf("no answer within %v", c.Timeout)
	} else if wrapper, ok := errors.AsType[*url.Error](err); ok {
		text = "the connection failed: " + wrapper.Err.Error()
	}
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(c.keys.Redact(text)), " "))
}

// An exchange carries one request, and keeps the status that the SDK loses when
// a reply is not JSON.
type exchange struct {
	*connection
	ctx    context.Context
	status int
}

func (x *exchange) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(x.ctx)
	r.Header.Del("Authorization") // the SDK prefers APCA_API_OAUTH, which may be a live account's
	r.Header.Set("Content-Type", "application/json")
	if err := x.keys.Sign(r.Header); err != nil {
		return nil, err
	}
	if x.Loopback.IsValid() {
		r.URL.Scheme, r.URL.Host = "http", x.Loopback.String()
	}
	reply, err := x.transport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	defer func(body io.Closer) { _ = body.Close() }(reply.Body) // the SDK does not always
	x.limiter.Observe(reply, x.Clock.Now())
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReply))
	if err != nil {
		return nil, err
	}
	x.status, reply.Body = reply.StatusCode, io.NopCloser(bytes.NewReader(body))
	return reply, nil
}
