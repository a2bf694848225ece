package broker

import (
	"net/http"
	"slices"
	"testing"
)

type transport func(*http.Request) *http.Response

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r), nil }

// The transport is replaced, so nothing is dialled.
func TestOnlyThePaperHostIsAsked(t *testing.T) {
	const live = "https://api.alpaca.markets"
	for variable, value := range map[string]string{
		"APCA_API_BASE_URL": live, "APCA_API_OAUTH": "token", "APCA_API_KEY_ID": "id", "APCA_API_SECRET_KEY": "secret",
	} {
		t.Setenv(variable, value)
	}
	b, err := Alpaca(Options{})
	if err != nil {
		t.Fatal(err)
	}
	var asked []string
	b.(*paper).transport = transport(func(r *http.Request) *http.Response {
		asked = append(asked, r.Host+" "+r.URL.String()+" "+r.Header.Get("APCA-API-KEY-ID")+r.Header.Get("Authorization"))
		return &http.Response{StatusCode: http.StatusTemporaryRedirect, Header: http.Header{"Location": {live + r.URL.Path}}, Body: http.NoBody}
	})
	if _, err := b.Submit(t.Context(), Order{ID: "a", Symbol: "AAA", Shares: 1}); err == nil {
		t.Error("a redirect passed for an order")
	}
	if want := []string{"paper-api.alpaca.markets https://paper-api.alpaca.markets/v2/orders id"}; !slices.Equal(asked, want) {
		t.Errorf("asked %q, want %q", asked, want)
	}
}
