package prepare

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay/assay/market"
)

// storyLife is how long the same words are the same story. After it, "Why the stock fell today" is about another day.
const storyLife = 30 * market.Day

// firstAppearances sorts the postings, and returns those that repeat no recent
// one of their symbol, without their publishers. Only earlier ones decide a posting's fate.
func firstAppearances(postings []posting) (fresh []posting) {
	slices.SortFunc(postings, func(a, b posting) int {
		if order := cmp.Or(a.bar-b.bar, cmp.Compare(a.Time, b.Time)); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.Symbol, b.Symbol), strings.Compare(a.Words, b.Words), slices.Compare(a.Vector, b.Vector))
	})
	signatures, told := bylines{stories: map[string]int{}}, map[[sha256.Size]byte]market.Time{}
	for _, p := range postings {
		head, tail := cutTail(p.Words)
		if signatures.isPublisher(tail) {
			p.Words = head
		}
		story := storyOf(p.Item)
		if first, met := told[story]; !met || p.Time-first > storyLife {
			told[story], fresh = p.Time, append(fresh, p)
			signatures.stories[tail]++
		}
	}
	return fresh
}

// storyOf identifies an item whatever its letter case, spacing and punctuation.
func storyOf(item market.Item) [sha256.Size]byte {
	key := append([]byte(item.Symbol), 0)
	for _, r := range item.Words {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			key = utf8.AppendRune(key, unicode.ToLower(r))
		}
	}
	if item.Words == "" {
		key, _ = binary.Append(key, binary.LittleEndian, item.Vector) // floats always encode
	}
	return sha256.Sum256(key)
}

// cutTail parts "Stocks rise - The Daily Post" at its last dash or bar. The tail is empty unless it could be a name.
func cutTail(words string) (head, tail string) {
	const mostWords = 8
	head = words
	at := -1
	for _, mark := range []string{" - ", " | ", " – ", " — "} {
		if i := strings.LastIndex(words, mark); i > at {
			at, tail = i, words[i+len(mark):]
		}
	}
	first, _ := utf8.DecodeRuneInString(tail)
	if spaces := strings.Count(tail, " "); at <= 0 || spaces >= mostWords || spaces > 1 && unicode.IsLower(first) {
		return head, ""
	}
	return words[:at], tail
}

// bylines tells a publisher from the second half of a headline, by the items so far.
type bylines struct {
	items, tailed int
	stories       map[string]int // that ended in each tail
}

// isPublisher holds in a feed that signs most of its items, and for a tail that ends many stories.
func (b *bylines) isPublisher(tail string) bool {
	const many = 5
	if b.items++; tail == "" {
		return false
	}
	b.tailed++
	return 2*b.tailed > b.items || b.stories[tail] >= many
}
