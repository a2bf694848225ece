package feed_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/market/feed"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("there is no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q is missing from: %v", part, err)
		}
	}
}

func (w *world) wantSlept(least, most time.Duration) {
	w.t.Helper()
	if w.slept < least || w.slept > most {
		w.t.Errorf("waited %v, want %v to %v", w.slept, least, most)
	}
}

func TestPassingFaultsAreRetriedWithBackOff(t *testing.T) {
	everywhere(t, nil, func(t *testing.T, w *world) {
		w.inject(1, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		w.inject(1, reply(500, ""))
		w.inject(1, reply(429, "Too Many Requests"))
		w.inject(1, reply(200, "<html>Will be right back</html>"))
		w.inject(1, reply(200, "[]", "Content-Length", "100"))
		wantSpan(t, w.bars(feed.Request{}).Series, either(w, 52, 72), "2024-01-01", "2024-03-12")
		w.wantSlept(31*time.Second, 39*time.Second)
	})
}

func TestLastingFaultsEndInAClearError(t *testing.T) {
	everywhere(t, nil, func(t *testing.T, w *world) {
		w.inject(6, reply(503, "<html>down</html>"))
		wantError(t, w.failure(), w.provider.source, w.aaa, "6 attempts", "HTTP 503 (a web page)")
		w.inject(1, reply(400, `{"message":"bad start"}`))
		if wantError(t, w.failure(), "HTTP 400 (bad start)"); len(w.requests) != 7 {
			t.Errorf("made %d requests, want 7", len(w.requests))
		}
	})
}

func TestRequestsTimeOut(t *testing.T) {
	everywhere(t, nil, func(t *testing.T, w *world) {
		w.reopen(5 * time.Millisecond)
		w.inject(6, func(out http.ResponseWriter, r *http.Request) {
			out.(http.Flusher).Flush() // the body is what never comes
			<-r.Context().Done()
		})
		wantError(t, w.failure(), "did not answer within 5ms")
	})
}

func TestRateHeadersAreHeeded(t *testing.T) {
	soon := at("2024-03-13 17:46").Add(-15 * time.Second)
	for _, c := range []struct {
		provider string
		fault    http.HandlerFunc
		want     time.Duration
	}{
		{"binance", reply(429, `{"code":-1003}`, "Retry-After", "17"), 17 * time.Second},
		{"yahoo", reply(503, "", "Retry-After", soon.Format(http.TimeFormat)), 45 * time.Second},
		{"alpaca", reply(429, "", "X-RateLimit-Reset", fmt.Sprint(soon.Unix())), 45 * time.Second},
		{"alpaca", reply(200, `{"bars":{},"next_page_token":"0"}`, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", fmt.Sprint(soon.Unix())), 45 * time.Second},
		{"alpaca", reply(200, `{"bars":{},"next_page_token":"0"}`, "X-RateLimit-Remaining", "9", "X-RateLimit-Reset", fmt.Sprint(soon.Unix())), 0},
		{"binance", reply(200, `[[0,"1","1","1","1","1",1]]`, "X-MBX-USED-WEIGHT-1M", "5990"), time.Minute},
	} {
		w := only(t, c.provider)
		w.inject(1, c.fault)
		if h := w.bars(feed.Request{}); len(h.Times) < 52 {
			t.Errorf("%s gave %d bars", c.provider, len(h.Times))
		}
		w.wantSlept(c.want, c.want)
	}
}

func TestRequestsArePaced(t *testing.T) {
	w := only(t, "alpaca")
	for i := range 200 {
		w.inject(1, reply(200, fmt.Sprintf(`{"bars":{},"next_page_token":"page%d"}`, i)))
	}
	w.bars(feed.Request{From: at("2024-03-01")})
	w.wantSlept(time.Minute, time.Minute)
}

func TestBansAndQuotasStopAtOnce(t *testing.T) {
	for _, c := range []struct {
		provider string
		fault    http.HandlerFunc
		want     string
	}{
		{"binance", reply(418, "", "Retry-After", "120"), "banned"},
		{"binance", reply(451, ""), "your country"},
		{"binance", reply(403, ""), "firewall"},
		{"binance", reply(429, "", "Retry-After", "3600"), "try again in 1h"},
		{"binance", reply(429, "", "Retry-After", "99999999999999999999"), "try again in"},
		{"tiingo", reply(200, "You have run over your hourly request allocation."), "quota"},
		{"yahoo", reply(403, "Forbidden"), "not browsers"},
	} {
		w := only(t, c.provider)
		w.inject(1, c.fault)
		err := w.failure()
		if wantError(t, err, c.want); len(w.requests) != 1 || w.slept > 0 || errors.Is(err, feed.ErrNoBars) {
			t.Errorf("%v came after %d requests and %v", err, len(w.requests), w.slept)
		}
	}
}

func TestRepliesAreBounded(t *testing.T) {
	var megabyte bytes.Buffer
	packer := gzip.NewWriter(&megabyte)
	if _, err := packer.Write(make([]byte, 1<<20)); err != nil || packer.Close() != nil {
		t.Fatal(err)
	}
	w := only(t, "yahoo")
	w.inject(1, reply(200, strings.Repeat(megabyte.String(), 1000), "Content-Encoding", "gzip"))
	wantError(t, w.failure(), "larger than 64 MiB")
}

func TestKeysGoNowhereElse(t *testing.T) {
	everywhere(t, func(p provider) bool { return p.keyed }, func(t *testing.T, w *world) {
		elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
		defer elsewhere.Close()
		for _, c := range []struct {
			times int
			fault http.HandlerFunc
			want  string
		}{
			{1, reply(302, "", "Location", elsewhere.URL+"/"+secret), "not followed"},
			{1, reply(401, `{"detail":"`+secret+` is wrong"}`), "[key] is wrong"},
			{1, reply(403, strings.Repeat("x", 52)+secret), "_KEY"},
			{6, reply(200, "bad "+secret), "bad [key]"},
		} {
			w.inject(c.times, c.fault)
			err := w.failure()
			if wantError(t, err, c.want); strings.Contains(err.Error(), secret[:6]) {
				t.Errorf("the key is in: %v", err)
			}
		}
		for _, r := range w.requests {
			if strings.Contains(r.RequestURI, secret) || strings.Contains(r.RequestURI, keyID) {
				t.Errorf("a key is in %s", r.RequestURI)
			}
		}
	})
}

func TestKeysAreNeededOnlyWhereUsed(t *testing.T) {
	everywhere(t, nil, func(t *testing.T, w *world) {
		t.Setenv("APCA_API_SECRET_KEY", "")
		t.Setenv("TIINGO_API_KEY", "")
		w.reopen(0)
		if err := w.failure(); w.keyed {
			wantError(t, err, "set the environment variable", "_KEY")
		} else if err != nil || w.requests[0].Header.Get("APCA-API-KEY-ID") != "" {
			t.Errorf("got %v, with the headers %v", err, w.requests[0].Header)
		}
	})
}

func TestBaseURLs(t *testing.T) {
	w := only(t, "binance")
	for _, address := range []string{"nonsense", w.url + "?token=" + secret, strings.Replace(w.url, "//", "//me:"+secret+"@", 1)} {
		_, err := feed.Open("binance", feed.Options{BaseURL: address})
		if wantError(t, err, "--base-url"); strings.Contains(err.Error(), secret) {
			t.Errorf("the key is in: %v", err)
		}
	}
}
