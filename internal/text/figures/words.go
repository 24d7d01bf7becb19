package figures

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	cardinals = valued(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
		sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety`)
	ordinals = valued(`zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
		thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth`)
	scales = map[string]float64{"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}
	// impliedAmounts are words that stand for a figure.
	impliedAmounts = map[string]Figure{
		"daily":     {values: []float64{1}, unit: units["day"]},
		"weekly":    {values: []float64{1}, unit: units["week"]},
		"yearly":    {values: []float64{1}, unit: units["year"]},
		"fortnight": {values: []float64{2}, unit: units["week"]},
		"decade":    {values: []float64{10}, unit: units["year"]},
		"century":   {values: []float64{100}, unit: units["year"]},
		"noon":      {values: []float64{12 * 60}, unit: clockTime},
		"midnight":  {values: []float64{0}, unit: clockTime},
	}
)

// valued numbers the words from 0 to 20, and then in tens.
func valued(words string) map[string]float64 {
	values := map[string]float64{}
	for i, word := range strings.Fields(words) {
		values[word] = float64(max(i, 10*(i-18)))
	}
	return values
}

func isNumberWord(word string) bool {
	_, isCardinal := cardinals[word]
	_, isImplied := impliedAmounts[word]
	return isCardinal || isImplied || ordinals[word] > 0 || scales[word] > 0
}

var (
	nextWord = regexp.MustCompile(`^(?:[ \n-]?(and) )?[ \n-]?([a-z]+)\b`)
	andAHalf = regexp.MustCompile(`^[ \n-]and[ \n-]a[ \n-]half\b`)
)

// readWords reads a number such as "twelve" or "two thousand and forty-one".
func readWords(text string) (figure Figure, found bool) {
	text = strings.ToLower(text)
	if implied, isImplied := impliedAmounts[wordAt(text)]; isImplied {
		implied.End = len(wordAt(text))
		implied.form = inPassing
		return implied, true
	}
	figure.form = inWords
	number := wordNumber{room: math.Inf(1)}
	for figure.form == inWords {
		match := nextWord.FindStringSubmatch(text[figure.End:])
		if match == nil || match[1] != "" && number.room < 100 || !number.take(match[2]) {
			break
		}
		figure.End += len(match[0])
		if ordinals[match[2]] > 0 {
			figure.form = inPassing
		}
	}
	if figure.End == 0 {
		return Figure{}, false
	}
	figure.addValue(strconv.FormatFloat(number.total+number.group, 'f', 0, 64))
	if half := andAHalf.FindString(text[figure.End:]); half != "" {
		figure.End += len(half)
		figure.values[0] += 0.5
		figure.step = 0.5
	}
	return figure, true
}

// wordNumber is a number that is being read, a word at a time.
type wordNumber struct {
	// group is what has been read since the last "thousand" or "million".
	total, group float64
	// room is what a further word must be less than: 10 after "twenty", and 0 after "two".
	room float64
}

func (n *wordNumber) take(word string) bool {
	value, isNumber := cardinals[word]
	if !isNumber {
		value, isNumber = ordinals[word]
	}
	switch scale := scales[word]; {
	case scale >= 1000:
		n.total += max(1, n.group) * scale
		n.group = 0
		n.room = scale
	case scale > 0 && n.group < 100:
		n.group = max(1, n.group) * scale
		n.room = scale
	case !isNumber || value >= n.room:
		return false
	case value >= 20:
		n.group += value
		n.room = 10
	default:
		n.group += value
		n.room = 0
	}
	return true
}

// firstWord gives, in lower case, the word that follows at once.
func firstWord(text string) string { return strings.ToLower(wordAt(strings.TrimLeft(text, " \n-*_"))) }

// lastWord gives, in lower case, the word that goes just before.
func lastWord(text string) string {
	text = strings.TrimRight(text, " \n*_.:#")
	return strings.ToLower(text[len(strings.TrimRightFunc(text, isLatin)):])
}

// wordSet is a set of words in lower case.
type wordSet map[string]bool

func setOf(words string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// has also finds a word's plural.
func (s wordSet) has(word string) bool { return s[word] || s[strings.TrimSuffix(word, "s")] }
