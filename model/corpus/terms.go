package corpus

import (
	"hash/crc32"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	// passageWords is the longest passage. Nearly every headline is one, and a filing is many.
	passageWords = 32
	// Rare is the count of passages below which a term is never learned from.
	Rare = 10
)

// Term is a word, or two that follow each other.
type Term struct {
	Hash uint32
	Text string
}

// Hash returns the hash of a term's text, in which a space parts two words.
func Hash(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

// Passage is the distinct terms of a few words.
type Passage struct {
	Hashes []uint32 // ascending
	Common []int32  // the places in [Corpus.Common] of those that have one
}

// unspaced are the scripts that put no spaces between words.
var unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}

// Words returns the words of a text in small letters. Every number is "#", since
// prices and years would only tell the time. Scripts without spaces give a word for each character.
func Words(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range norm.NFKC.String(text) {
		switch {
		case r == '\'' || r == '’':
			continue
		case r > unicode.MaxLatin1 && unicode.In(r, unspaced...):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsMark(r):
			spaced.WriteRune(unicode.ToLower(r))
		case unicode.IsDigit(r):
			if r = '#'; previous != '#' {
				spaced.WriteByte('#')
			}
		case previous == '#' && (r == '.' || r == ','):
			continue
		default:
			spaced.WriteByte(' ')
		}
		previous = r
	}
	return strings.Fields(spaced.String())
}

// A lexicon counts the passages that have each term. The zero value is ready.
type lexicon struct {
	counts map[uint32]int32
	common []Term // in the order in which they became so
	pair   []byte
}

// cut splits a text into passages, and counts their terms.
func (l *lexicon) cut(text string) (passages []Passage) {
	if l.counts == nil {
		l.counts = map[uint32]int32{}
	}
	words := Words(text)
	for from := 0; from < len(words); from += passageWords {
		to := min(from+passageWords, len(words))
		hashes := make([]uint32, 0, 2*(to-from))
		for i := from; i < to; i++ {
			if l.pair = append(l.pair[:0], words[i]...); i+1 < len(words) {
				hashes = l.add(hashes, append(append(l.pair, ' '), words[i+1]...))
			}
			hashes = l.add(hashes, l.pair)
		}
		slices.Sort(hashes)
		passages = append(passages, Passage{Hashes: hashes})
	}
	return passages
}

func (l *lexicon) add(hashes []uint32, term []byte) []uint32 {
	hash := crc32.ChecksumIEEE(term)
	if slices.Contains(hashes, hash) {
		return hashes
	}
	if l.counts[hash]++; l.counts[hash] == Rare {
		l.common = append(l.common, Term{hash, string(term)})
	}
	return append(hashes, hash)
}

// number fills in each passage's common terms, and returns them all. Later text
// can make a term common, but not in earlier rows, so this leaks nothing.
func (l *lexicon) number(passages []Passage) []Term {
	places := make(map[uint32]int32, len(l.common))
	for i, term := range l.common {
		places[term.Hash] = int32(i)
	}
	for i, p := range passages {
		for _, hash := range p.Hashes {
			if at, common := places[hash]; common {
				passages[i].Common = append(passages[i].Common, at)
			}
		}
	}
	return l.common
}
