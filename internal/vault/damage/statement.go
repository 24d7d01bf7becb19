package damage

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
)

// statement is an English passage, less the words that come and go when it is turned into a denial.
// So "It works" and "It doesn't work" have the same words, and differ only in their denials.
type statement struct {
	// words has a clauseEdge before and after each clause.
	words []string
	// denials holds the index of the word that follows each "not".
	denials []int
}

const clauseEdge = ""

var (
	denialWords = []string{"no", "not", "never", "cannot", "without"}
	// helpingWords come and go with a denial, as in "does not", "not any" and "no longer".
	helpingWords = strings.Fields(`a an the any some with always longer do does did am is are was were be been has have
		had can could will would shall should may might must`)
	contractions = strings.NewReplacer("can't", "cannot", "won't", "will not", "shan't", "shall not", "n't", " not")
)

func statementOf(text string) statement {
	text = strings.ReplaceAll(strings.ToLower(text), "’", "'")
	endsClause := func(r rune) bool { return strings.ContainsRune(",;:.!?()|—", r) }
	s := statement{words: []string{clauseEdge}}
	for clause := range strings.FieldsFuncSeq(contractions.Replace(text), endsClause) {
		s.addClause(prose.Tokens(clause))
	}
	return s
}

func (s *statement) addClause(tokens []string) {
	for i, token := range tokens {
		isLast := i == len(tokens)-1 // It then denies nothing that follows, as in "whether it rains or not".
		switch {
		case slices.Contains(denialWords, token) && !isLast:
			s.denials = append(s.denials, len(s.words))
		case !slices.Contains(helpingWords, token):
			s.words = append(s.words, stem(token))
		}
	}
	s.words = append(s.words, clauseEdge)
}

// contradicts reports whether one of two statements denies what the other says. A "not" that only moved does not.
func (s statement) contradicts(other statement) bool {
	if len(s.denials) == len(other.denials) {
		return false
	}
	return s.deniesPartOf(other) || other.deniesPartOf(s)
}

// deniesPartOf reports whether the other statement has the words around one of this one's denials, without the denial.
func (s statement) deniesPartOf(other statement) bool {
	const wordsAfter = 2
	return slices.ContainsFunc(s.denials, func(at int) bool {
		around := s.words[at-1 : min(len(s.words), at+wordsAfter)]
		return other.affirms(around) && !s.affirms(around)
	})
}

// affirms reports whether some words stand in a row, with no denial after the first.
func (s statement) affirms(words []string) bool {
	for at := range len(s.words) - len(words) + 1 {
		if slices.Equal(s.words[at:at+len(words)], words) && !slices.Contains(s.denials, at+1) {
			return true
		}
	}
	return false
}
