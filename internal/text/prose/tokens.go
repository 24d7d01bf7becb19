package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Tokens lists a text's words and figures, in lower case and without accents. A date, a time or a decimal is one token,
// and so is each character of a script that is written without spaces.
func Tokens(text string) []string {
	var tokens []string
	var token []byte
	flush := func() {
		if len(token) > 0 {
			tokens = append(tokens, string(token))
		}
		token = token[:0]
	}
	for at, r := range text {
		r = plain(r)
		switch {
		case r == 0: // An accent neither adds to a word nor ends it.
		case standsAlone(r):
			flush()
			tokens = append(tokens, string(r))
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.Is(unicode.Mc, r) || joinsDigits(text, at):
			token = utf8.AppendRune(token, r)
		default:
			flush()
		}
	}
	flush()
	return tokens
}

// IsUnspaced reports whether a token is a character of a script that is written without spaces.
func IsUnspaced(token string) bool {
	first, _ := utf8.DecodeRuneInString(token)
	return standsAlone(first)
}

func joinsDigits(text string, at int) bool {
	isDigitAt := func(i int) bool { return i >= 0 && i < len(text) && '0' <= text[i] && text[i] <= '9' }
	return isDigitAt(at-1) && isDigitAt(at+1) && strings.IndexByte("-:/.,", text[at]) >= 0
}
