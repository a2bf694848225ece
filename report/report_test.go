package report

import (
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/assay/assay/internal/property"
	"github.com/assay/assay/result"
)

// trouble is text that would do harm if a terminal or a browser obeyed it.
const trouble = "</script><img src=x onerror=alert(1)>\"'\x1b[2J\r"

// walk calls visit on everything within v, parents first.
func walk(v reflect.Value, visit func(reflect.Value)) {
	visit(v)
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			walk(v.Elem(), visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			walk(v.Field(i), visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			walk(v.Index(i), visit)
		}
	}
}

// troubled returns r with trouble in all of its text.
func troubled(r *result.Result) *result.Result {
	r.Program = &result.Program{}
	walk(reflect.ValueOf(r), func(v reflect.Value) {
		if v.Kind() == reflect.String {
			v.SetString(v.String() + trouble)
		}
	})
	return r
}

func TestControlsNeverReachTheTerminal(t *testing.T) {
	for _, r := range []*result.Result{searchResult(), holdoutResult(), judgeResult(3)} {
		text := terminal(t, troubled(r), Style{})
		if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) || !strings.Contains(text, `\x1b[2J`) {
			t.Errorf("got %q", text)
		}
	}
}

func TestAnyPartMayBeMissingAndAnyFigureUndefined(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		r := searchResult()
		walk(reflect.ValueOf(r), func(v reflect.Value) {
			if v.Kind() == reflect.Slice && v.Len() > 100 {
				v.SetLen(5)
			}
		})
		odd := rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, -1, 1e300, 1e-300})
		walk(reflect.ValueOf(r), func(v reflect.Value) {
			switch {
			case !v.CanSet() || v.Kind() == reflect.Struct || rapid.IntRange(0, 4).Draw(t, "keep") < 4:
			case v.Type() == reflect.TypeFor[result.Number]():
				v.SetFloat(odd.Draw(t, "figure"))
			default:
				v.SetZero()
			}
		})
		var text, page strings.Builder
		if err := errors.Join(Terminal(&text, r, Style{}), HTML(&page, r)); err != nil {
			t.Fatal(err)
		}
		_, body, _ := strings.Cut(page.String(), "<body>")
		body, _, _ = strings.Cut(body, "<footer>")
		for _, debris := range []string{"NaN", "Inf", "%!", "ZgotmplZ"} {
			if strings.Contains(text.String()+body, debris) {
				t.Fatalf("found %s in\n%s%s", debris, &text, body)
			}
		}
	})
}

func TestAFailedWriteIsReported(t *testing.T) {
	reader, w := io.Pipe()
	_ = reader.Close()
	for _, err := range []error{Terminal(w, &result.Result{}, Style{}), HTML(w, &result.Result{})} {
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	}
}

func TestPagesStaySmall(t *testing.T) {
	for name, r := range map[string]*result.Result{
		"45 years of days": detailed(runResult(11_340), 1), "of a panel": detailed(runResult(11_340), 6), "a million bars": detailed(runResult(1_000_000), 1),
		"500 strategies": judgeResult(500),
	} {
		var page strings.Builder
		if err := HTML(&page, r); err != nil || page.Len() > 2e6 {
			t.Errorf("%s: %d bytes, %v", name, page.Len(), err)
		}
	}
}

func TestThinningKeepsEndsAndExtremes(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		n, limit := rapid.IntRange(2, 300).Draw(t, "n"), rapid.IntRange(8, 100).Draw(t, "limit")
		series := rapid.SliceOfN(rapid.SliceOfN(rapid.Float64Range(-9, 9), n, n), 1, 3).Draw(t, "series")
		bars := thin(series, limit)
		if len(bars) > limit || n <= limit && len(bars) != n || bars[0] != 0 || bars[len(bars)-1] != n-1 {
			t.Fatalf("kept %v", bars)
		}
		for _, values := range series {
			if kept := pick(values, bars); slices.Min(kept) != slices.Min(values) || slices.Max(kept) != slices.Max(values) {
				t.Fatalf("%v lost an extreme of %v", kept, values)
			}
		}
	})
}

func TestTheReasonsFollowTheVerdict(t *testing.T) {
	for _, c := range []struct {
		verdict   result.Verdict
		statistic result.Number
		want      string
	}{
		{result.Edge, 1, "p-value, Break-even cost, Over ridge"},
		{result.Unconfirmed, 0.5, "p-value, Hurdle, Over ridge"},
		{result.Unconfirmed, -0.1, "Break-even cost, p-value, Over ridge"},
		{result.NoEdge, 0, "p-value, Over ridge, Smallest edge"},
	} {
		r := searchResult()
		r.Verdict, r.Statistic = c.verdict, c.statistic
		if got := strings.Join(each(reasons(r), func(why reason) string { return why.Label }), ", "); got != c.want {
			t.Errorf("%s at %v: %s", c.verdict, c.statistic, got)
		}
		if text := terminal(t, unreported(r), Style{}); strings.Count(text, "Smallest edge") != 1 {
			t.Errorf("%s should give the smallest edge once:\n%s", c.verdict, text)
		}
	}
}

func TestSurrogatesThatTieCountAsMatches(t *testing.T) {
	h := surrogateHistogram(&result.Judgement{Statistic: 0.3, Null: []result.Number{-1, 0.2999, 0.3, 0.3001, result.Undefined()}})
	var got []mood
	for _, brick := range h.Bricks {
		got = append(got, brick.Mood)
	}
	if want := []mood{neutral, neutral, unsure, unsure}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkHTMLOfAMillionBars(b *testing.B) {
	r := detailed(runResult(1_000_000), 1)
	for b.Loop() {
		if err := HTML(io.Discard, r); err != nil {
			b.Fatal(err)
		}
	}
}
