package prose

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// plain lowers a letter and strips its accents. It gives 0 for a combining mark.
func plain(r rune) rune {
	if r < utf8.RuneSelf {
		return unicode.ToLower(r)
	}
	if unicode.In(r, unicode.Mn, unicode.Cf) {
		return 0
	}
	var encoded [utf8.UTFMax]byte
	width := utf8.EncodeRune(encoded[:], r)
	parts := norm.NFKD.Properties(encoded[:width]).Decomposition()
	if parts != nil {
		r, _ = utf8.DecodeRune(parts)
	}
	return unicode.ToLower(r)
}

// standsAlone reports whether a script is written without spaces, so that each character counts as a word.
func standsAlone(r rune) bool {
	const thaiStart = 0x0E00 // The other scripts come later, so most text needs no look-up.
	return r >= thaiStart && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// significant gives a letter or digit in plain form, and -1 for anything else.
func significant(r rune) rune {
	r = plain(r)
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return r
	}
	return -1
}

// partsWords reports whether a word starts or ends between two letters or digits.
func partsWords(before, after rune) bool {
	if standsAlone(before) || standsAlone(after) {
		return true
	}
	letterMeetsDigit := unicode.IsLetter(before) != unicode.IsLetter(after)
	camelCase := unicode.IsLower(before) && unicode.IsUpper(after)
	return letterMeetsDigit || camelCase
}
