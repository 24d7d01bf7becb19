// Package prose recognises text again after it was wrapped, numbered, marked up
// or changed in case. It does not understand meaning, so a paraphrase escapes it.
package prose

import (
	"strings"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Decode turns a file's bytes into text without a byte order mark.
func Decode(data []byte) string {
	text, _, _ := transform.Bytes(xunicode.BOMOverride(transform.Nop), data)
	return string(text)
}

// Garbled counts the bytes of a text, saved in some other encoding, behind which a phrase could hide.
func Garbled(text, phrase string) int {
	garbled := strings.Count(text, "\x00")
	beyondASCII := utf8.RuneCountInString(phrase) < len(phrase)
	if beyondASCII {
		garbled += len(text) - len(strings.ToValidUTF8(text, ""))
	}
	return garbled
}

// Normalise removes the differences that only an editor's settings make.
func Normalise(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	return norm.NFC.String(text)
}
