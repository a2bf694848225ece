package feed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/assay/assay/internal/remote"
	"github.com/assay/assay/internal/setting"
	"github.com/assay/assay/internal/table"
)

const (
	attempts  = 6
	maxReply  = 64 << 20 // bytes, once decompressed
	userAgent = "Mozilla/5.0 (compatible; assay)"
)

// A Clock tells which bars are finished, and waits between requests.
type Clock = remote.Clock

// A key is a secret that goes from the environment into a header, and nowhere else.
type key struct{ variable, header, prefix string }

// client is the [Source] for any service.
type client struct {
	*service
	base    *url.URL
	http    *http.Client
	clock   Clock
	keyring remote.Keys
	turn    chan struct{} // held during a request, and guards limiter
	limiter remote.Limiter
}

func newClient(s *service, o Options) (*client, error) {
	base, err := url.Parse(strings.TrimRight(o.BaseURL, "/"))
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" ||
		base.User != nil || strings.ContainsAny(o.BaseURL, "?#") {
		return nil, setting.Errorf("--base-url", "give an address such as %s, with no password or query", s.baseURL)
	}
	c := &client{
		service: s, base: base, clock: cmp.Or(o.Clock, remote.System),
		http:    &http.Client{Timeout: cmp.Or(o.Timeout, time.Minute), CheckRedirect: stayOnHost},
		turn:    make(chan struct{}, 1),
		limiter: remote.Limiter{PerMinute: s.perMinute},
	}
	for _, k := range s.keys {
		c.keyring = append(c.keyring, remote.ReadKey(k.variable, k.header, k.prefix))
	}
	return c, nil
}

// stayOnHost follows no redirect that would hand the keys to someone else.
func stayOnHost(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || len(via) > 3 {
		return http.ErrUseLastResponse
	}
	return nil
}

// A call is one GET request for JSON.
type call struct {
	path  string // escaped
	query url.Values
	keyed bool
	// read takes in the body of a successful reply. Its error is taken for an
	// outage and tried again, unless it is a *refusal.
	read func(body []byte) error
}

// A refusal is an answer other than data.
type refusal struct {
	status  int
	code    string // the service's own
	message string
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("HTTP %d", r.status)
	if r.message != "" {
		text += " (" + r.message + ")"
	}
	return text
}

func (r *refusal) passing() bool {
	return r.status >= 500 || r.status == http.StatusTooManyRequests || r.status == http.StatusRequestTimeout
}

// refused returns the refusal that err holds, or an empty one.
func refused(err error) refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return *r
	}
	return refusal{}
}

func noBars(why error) error { return fmt.Errorf("%w: %w; check the symbol", ErrNoBars, why) }

var errTooLarge = fmt.Errorf("the reply is larger than %d MiB; ask for fewer dates", maxReply>>20)

// get makes a call within the rate limits, and again after each fault that may pass.
func (c *client) get(ctx context.Context, call call) error {
	request, err := c.request(ctx, call)
	if err != nil {
		return err
	}
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for attempt := 1; ; attempt++ {
		if err := c.limiter.Wait(ctx, c.clock); err != nil {
			return err
		}
		err := c.attempt(request, call.read)
		r := refused(err)
		switch {
		case err == nil || errors.Is(err, errTooLarge):
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case r.status != 0 && !r.passing():
			return c.advise(err)
		case attempt == attempts:
			return c.advise(fmt.Errorf("gave up after %d attempts: %w", attempts, err))
		}
		c.limiter.BackOff(c.clock.Now(), attempt)
	}
}

func (c *client) advise(err error) error {
	status := refused(err).status
	hint := c.hints[status]
	if status/100 == 3 {
		hint = "redirects to another host, or in a loop, are not followed"
	}
	if hint == "" {
		return err
	}
	return fmt.Errorf("%w; %s", err, hint)
}

func (c *client) request(ctx context.Context, call call) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base.String()+call.path+"?"+call.query.Encode(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", userAgent)
	request.Header.Set("Accept", "application/json")
	if !call.keyed {
		return request, nil
	}
	address, _ := netip.ParseAddr(c.base.Hostname()) // a name is no loopback address
	if c.base.Scheme != "https" && !address.IsLoopback() && c.base.Hostname() != "localhost" {
		return nil, setting.Errorf("--base-url", "keys leave this machine only over https")
	}
	return request, c.keyring.Sign(request.Header)
}

func (c *client) attempt(request *http.Request, read func([]byte) error) error {
	reply, err := c.http.Do(request)
	if err != nil {
		return c.broken(err)
	}
	defer func() { _ = reply.Body.Close() }() // nothing was written to it
	now := c.clock.Now()
	c.limiter.Observe(reply, now)
	if c.spent != nil && c.spent(reply.Header) {
		c.limiter.Hold(now.Truncate(time.Minute).Add(time.Minute))
	}
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReply+1))
	switch {
	case reply.StatusCode != http.StatusOK:
		return c.refusal(reply.StatusCode, body)
	case err != nil:
		return c.broken(err)
	case len(body) > maxReply:
		return errTooLarge
	}
	if err = read(body); err == nil || refused(err).status != 0 {
		return err
	}
	return fmt.Errorf("the reply is not the expected data (%s): %s", c.keyring.Redact(err.Error()), c.excerpt(string(body)))
}

// broken words a failure of the connection, without the address of the request.
func (c *client) broken(err error) error {
	if os.IsTimeout(err) {
		return fmt.Errorf("%s did not answer within %v", c.base.Host, c.http.Timeout)
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	return fmt.Errorf("the connection to %s failed: %s", c.base.Host, c.keyring.Redact(err.Error()))
}

// refusal reads the reason from any service's error body, JSON or not.
func (c *client) refusal(status int, body []byte) *refusal {
	var reply struct {
		Code                 json.RawMessage
		Message, Msg, Detail string
		Chart                struct{ Error struct{ Description string } }
	}
	_ = json.Unmarshal(body, &reply) // then the body itself is the reason
	message := cmp.Or(reply.Message, reply.Msg, reply.Detail, reply.Chart.Error.Description)
	if message == "" {
		message = c.excerpt(string(body))
	}
	return &refusal{status: status, code: string(reply.Code), message: fmt.Sprintf("%.200s", c.keyring.Redact(message))}
}

func (c *client) excerpt(body string) string {
	if body = strings.TrimSpace(body); strings.HasPrefix(body, "<") {
		return "a web page"
	}
	return strings.Join(strings.Fields(table.Excerpt(c.keyring.Redact(body))), " ")
}
