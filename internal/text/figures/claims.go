package figures

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
)

var (
	// numbering is the number of a list item, a heading or a reference. A year in a heading is not one.
	numbering = regexp.MustCompile(`(?m)^[ \t>]*(?:[-*+] )?(?:#{1,6} +[*_]*\d\d?(?:\.\d+)*[.):]?|[*_]*\d{1,3}[.)][*_]*)` +
		`(?: |$)|\[\d{1,3}(?:[,–-] ?\d{1,3})*\]|\(\d\)|<sup>[^<]*</sup>`)
	rowNumber = regexp.MustCompile(`^\| *(\d+)\.? *\|`)
	// notProse is a file's name, a path, an address, a tag, an HTML tag or an entity.
	notProse = regexp.MustCompile(`[\w./-]*\w\.(?:[a-z]{2,4}|mp[34])\b|\b[a-z][\w-]+/[\w/-]*[a-z][\w/-]*|` +
		`#\pL[\pL\d/_-]*|</?[a-z][^<>\n]*>|&#?\w+;`)
)

// blankNumbering also takes the numbers of a table's rows, where they count up from 1.
func blankNumbering(text string) string {
	var blanked strings.Builder
	nextRow := 1
	for line := range strings.Lines(text) {
		match := rowNumber.FindStringSubmatch(line)
		switch {
		case !strings.HasPrefix(line, "|"):
			nextRow = 1
		case match != nil && match[1] == strconv.Itoa(nextRow):
			line = prose.Blank(line, rowNumber)
			nextRow++
		}
		if strings.ContainsAny(line, "0123456789") && !headingIsAmount(line) {
			line = prose.Blank(line, numbering)
		}
		blanked.WriteString(line)
	}
	return blanked.String()
}

// headingIsAmount tells "# 6.2 kW" and "# 9 March" from "# 6.2 Costs".
func headingIsAmount(line string) bool {
	words := strings.Fields(ahead(line, 0))
	if len(words) < 3 || !strings.HasPrefix(words[0], "#") || strings.ContainsAny(words[1][len(words[1])-1:], ".):") {
		return false
	}
	_, isUnit := unitNamed(words[2])
	return isUnit || monthOf(words[2]) > 0
}

// blankAllButClaims leaves the parts of a note in which a figure says something about the world.
func blankAllButClaims(text string) string {
	return prose.Blank(blankNumbering(prose.BlankLinks(prose.BlankCode(text))), notProse)
}

var (
	// thingsAtHand are what a writer counts for themselves, in the vault or in what they are writing.
	thingsAtHand = setOf(`note source page file folder link backlink citation reference heading section paragraph
		sentence line word character bullet item entry entries row column point question thing step task piece
		draft edit change problem error warning check reason way option part example caveat gap finding claim tag`)
	// labels go before a number that names or places something.
	labels = setOf(`line step section page p pp chapter part figure fig table item row column point option phase
		question note footnote paragraph source word version v id uid order priority level exit code status`)
	fillers    = setOf(`of the a an and or in on at to for with is are was were that from by it as but had has have`)
	stampWords = regexp.MustCompile(`(?i)\b(?:updated|created|written|edited|revised|refreshed|reviewed|ingested|` +
		`added|answered|generated|checked|accessed|dated?|today|as of)\b(?: on| is)?[\s:*_(,]*$`)
	stampStart = regexp.MustCompile(`^[\s*_\[(|]*(?:[A-Z][a-z]+day,? )?$`)
)

// thingsCounted gives the two words after a figure, one of which names what it counts: "two bedroom radiators".
func thingsCounted(text string, f Figure) (things []string) {
	after := ahead(text, f.End)
	for len(things) < 2 {
		after = strings.TrimLeft(after, " -*_")
		word := wordAt(after)
		if word == "" || fillers[strings.ToLower(word)] {
			break
		}
		things = append(things, strings.ToLower(word))
		after = after[len(word):]
	}
	return things
}

// claimsNothing reports whether a figure is a plain word, a label, or a count of the things at hand.
func claimsNothing(f Figure, text string) bool {
	switch {
	case f.form == inPassing:
		return true
	case f.form == asFraction:
		return f.values[0] == 0.5 || firstWord(ahead(text, f.End)) != "of"
	case f.form == asDate || len(f.values) == 0:
		return false
	case f.unit.measure != "":
		return f.form == inWords && f.values[0] <= 1 // "one day", "half an hour"
	case slices.Contains([]float64{0, 1, 2}, f.values[0]):
		return true
	}
	return isLabelled(behind(text, f.Start)) || slices.ContainsFunc(thingsCounted(text, f), thingsAtHand.has)
}

// label is a word before a number. In "lines 3 and 12" it is that of both.
var label = regexp.MustCompile(`(?:(\pL+):?|\b(pp?|fig)\.) (?:\d+ ?(?:,|-|–|and|to|of) ?)*$`)

func isLabelled(before string) bool {
	match := label.FindStringSubmatch(strings.ToLower(before))
	return match != nil && labels.has(match[1]+match[2])
}

// isStamp reports whether a date or a time stands where a writer puts the present one: first on a line of a log,
// in a heading, or after a word such as "updated".
func isStamp(f Figure, text string) bool {
	before := behind(text, f.Start)
	line := strings.ReplaceAll(before[strings.LastIndexByte(before, '\n')+1:], "\u00a0", " ")
	if f.unit == clockTime {
		line = strings.TrimRight(line, "0123456789-/ ")
	}
	return strings.HasPrefix(line, "#") || stampStart.MatchString(prose.WithoutMarks(line)) ||
		stampWords.MatchString(line)
}
