package damage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
)

// term is a word, a figure or a link, in a form that light rewording leaves as it is.
type term struct {
	text string
	// weight is how much of a passage's substance it holds. A plain word has 1.
	weight   float64
	isFigure bool
	// link is set for a link, and shown has the terms that a reader sees of it.
	link  *wikilink.Link
	shown []term
}

const (
	fillerWeight = 0.1
	// A clause that forbids something or makes an exception is the worst to lose.
	negationWeight = 2
	// In a script without spaces, a word takes about two ideographs, or several pairs of letters.
	ideographWeight = 0.5
	pairWeight      = 0.25
	// An entry that starts with a link is mostly about that link.
	subjectWeight = 3
	// Words that agree this far are taken for forms of one word, in any language.
	stemLength = 5
	// onlyFigures lets a line with no words be known again once its figures are corrected.
	onlyFigures = "#"
)

// termsOf lists a passage's terms in order, each once.
func termsOf(p passage) []term {
	var terms []term
	from := 0
	for _, span := range wikilink.Spans(p.text) {
		terms = append(terms, wordTerms(p.text[from:span.Start])...)
		link := term{text: linkTerm(span.Target), weight: 1, link: &span.Link, shown: wordTerms(span.Shown())}
		if span.Target == "" {
			link.text = "#" + strings.ToLower(span.Heading)
		}
		if len(terms) == 0 && p.form == entry {
			link.weight = subjectWeight
		}
		terms = append(terms, link)
		from = span.End()
	}
	terms = append(terms, wordTerms(p.text[from:])...)
	if !slices.ContainsFunc(terms, func(t term) bool { return !t.isFigure }) {
		terms = append(terms, term{text: onlyFigures, weight: fillerWeight})
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(terms, func(t term) bool {
		isRepeat := seen[t.text]
		seen[t.text] = true
		return isRepeat
	})
}

func linkTerm(target string) string { return "[[" + wikilink.Name(target) }

func wordTerms(text string) []term {
	var terms []term
	previous := ""
	for _, token := range prose.Tokens(text) {
		terms = append(terms, wordTerm(token, previous))
		previous = token
	}
	return terms
}

func wordTerm(token, previous string) term {
	first, _ := utf8.DecodeRuneInString(token)
	figure := numberWords()[token]
	switch {
	case unicode.IsDigit(first) || figure != "":
		return term{text: cmp.Or(figure, strings.ReplaceAll(token, ",", "")), weight: 1, isFigure: true}
	case unicode.Is(unicode.Han, first):
		return term{text: token, weight: ideographWeight}
	case prose.IsUnspaced(token):
		return term{text: previous + token, weight: pairWeight}
	case slices.Contains(denialWords, token), token == "unless", token == "except":
		return term{text: "not", weight: negationWeight}
	case len(token) <= 2 || fillers()[token]:
		return term{text: token, weight: fillerWeight}
	}
	return term{text: stem(token), weight: 1}
}

func stem(word string) string {
	if strings.ContainsFunc(word, unicode.IsDigit) {
		return word // It is a code, such as "bed12".
	}
	const shortestStem = 3
	for _, ending := range []string{"s", "ing", "ed", "ly", "e", "y", "i"} {
		if rest, found := strings.CutSuffix(word, ending); found && len(rest) >= shortestStem {
			word = rest
		}
	}
	letters := slices.Compact([]rune(word)) // An ending may double a letter, as in "digging".
	return string(letters[:min(len(letters), stemLength)])
}

func totalWeight(terms []term) float64 {
	total := 0.0
	for _, t := range terms {
		total += t.weight
	}
	return total
}

// numberWords leaves out "one", which is more often no number.
var numberWords = sync.OnceValue(func() map[string]string {
	figures := map[string]string{}
	for i, word := range strings.Fields(`two three four five six seven eight nine ten eleven twelve thirteen fourteen
		fifteen sixteen seventeen eighteen nineteen`) {
		figures[word] = strconv.Itoa(i + 2)
	}
	for i, word := range strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety") {
		figures[word] = strconv.Itoa(10 * (i + 2))
	}
	return figures
})

// fillers are the English words that hold a sentence together or pad it, and that rewording adds and drops freely.
var fillers = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		the and but nor for yet are was were been being has have had having does did done can could will would shall
		should may might must this that these those there here they them their its his her him she our you your who
		whom whose which what when where while why how than then thus also too very really quite rather just simply
		basically actually generally essentially certainly definitely probably perhaps somewhat however therefore
		though although because since with from into onto about around over upon per via some any each every all both
		such one own thing things something anything way kind sort lot fact case order able get gets got make makes
		made need needs please worth noting important again ahead great deal much many more most well now even still
		only http https www`) {
		set[word] = true
	}
	return set
})
