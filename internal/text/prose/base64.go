package prose

import (
	"encoding/base64"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// A shorter value could come by chance from an ordinary word that is read as base64.
	shortestEncodedValue = 4
	shortestBase64       = 6
	// A run of several words takes at least this much base64.
	shortestEncodedRun = 20
	// Programs wrap base64 at 60 columns or more.
	shortestWrappedLine = 60
	// Among other bytes, as in a picture, a shorter stretch of text is there by chance.
	shortestStretch = 16
	// A group of base64 has four characters.
	groupLength = 4
)

// base64In yields each run of base64 of at least that length, with each text that it holds.
func base64In(text string, shortest int) iter.Seq2[Span, string] {
	return func(yield func(Span, string) bool) {
		for at := 0; at < len(text); {
			span := Span{Start: at, End: endOfBase64(text, at)}
			at = span.End + 1
			run := text[span.Start:span.End]
			if len(run) < shortest || !strings.ContainsFunc(run[1:], unicode.IsUpper) {
				continue
			}
			for _, decoded := range textsInBase64(run) {
				if !yield(span, decoded) {
					return
				}
			}
		}
	}
}

// endOfBase64 follows a run onto the next line if its own is long enough to have been wrapped.
func endOfBase64(text string, at int) int {
	for {
		lineStart := at
		for at < len(text) && isBase64(text[at]) {
			at++
		}
		if at-lineStart < shortestWrappedLine {
			return at
		}
		next := strings.TrimLeft(text[at:], "\r\n \t>")
		isWrapped := strings.Count(text[at:len(text)-len(next)], "\n") == 1
		if !isWrapped || next == "" || !isBase64(next[0]) {
			return at
		}
		at = len(text) - len(next)
	}
}

// isBase64 also takes the two characters that base64 has in a web address.
func isBase64(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' ||
		b == '+' || b == '/' || b == '-' || b == '_'
}

var toPlainBase64 = strings.NewReplacer("-", "+", "_", "/", "\r", "", "\n", "", " ", "", "\t", "", ">", "")

// textsInBase64 tries each place in a group as the start, since a run may begin with something else, such as a path.
func textsInBase64(run string) []string {
	run = toPlainBase64.Replace(run)
	var texts []string
	for start := range groupLength {
		data, _ := base64.RawStdEncoding.DecodeString(run[start:]) // A stray last character spoils only itself.
		for stretch := range strings.FieldsFuncSeq(string(data), isUnreadable) {
			isWhole := start == 0 && len(stretch) == len(data)
			if isWhole || len(stretch) >= shortestStretch {
				texts = append(texts, stretch)
			}
		}
	}
	return texts
}

func isUnreadable(r rune) bool {
	return r == utf8.RuneError || unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r)
}
