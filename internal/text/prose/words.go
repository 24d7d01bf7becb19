// Package prose recognises text again after it was wrapped, numbered, marked up
// or changed in case. It does not understand meaning, so a paraphrase escapes it.
package prose

import (
	"bufio"
	"bytes"
	"hash/maphash"
	"io"
	"strings"
	"unicode"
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
	if utf8.RuneCountInString(phrase) < len(phrase) {
		garbled += len(text) - len(strings.ToValidUTF8(text, ""))
	}
	return garbled
}

// Normalise removes the differences that only an editor's settings make.
func Normalise(text string) string {
	return norm.NFC.String(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"))
}

// plain lowers a letter and strips its accents. It gives 0 for a combining mark.
func plain(r rune) rune {
	if r < utf8.RuneSelf {
		return unicode.ToLower(r)
	}
	if unicode.In(r, unicode.Mn, unicode.Cf) {
		return 0
	}
	var encoded [utf8.UTFMax]byte
	if parts := norm.NFKD.Properties(encoded[:utf8.EncodeRune(encoded[:], r)]).Decomposition(); parts != nil {
		r, _ = utf8.DecodeRune(parts)
	}
	return unicode.ToLower(r)
}

// standsAlone reports whether a script is written without spaces, so that each character counts as a word.
func standsAlone(r rune) bool {
	return r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// Run identifies a sequence of words.
type Run uint64

var seed = maphash.MakeSeed()

// Scanner reports every run of a fixed number of words in the text that is written to it, in constant memory.
// Numbers are passed over, since tools put them before each line.
type Scanner struct {
	found   func(Run)
	recent  []uint64
	count   int
	word    []byte
	letters bool
	escaped bool
	partial []byte
}

const longestWord = 64

// NewScanner calls found for each run of length words.
func NewScanner(length int, found func(Run)) *Scanner {
	return &Scanner{found: found, recent: make([]uint64, length)}
}

// Write implements [io.Writer]. A word or a character may span two writes.
func (s *Scanner) Write(data []byte) (int, error) {
	size := len(data)
	if len(s.partial) > 0 {
		data = append(s.partial, data...)
	}
	for len(data) > 0 && utf8.FullRune(data) {
		r, width := utf8.DecodeRune(data)
		s.next(r)
		data = data[width:]
	}
	s.partial = append([]byte(nil), data...)
	return size, nil
}

// ScanFile reads a whole file. A binary one has no words.
func (s *Scanner) ScanFile(file io.Reader) error {
	text := bufio.NewReader(transform.NewReader(file, xunicode.BOMOverride(transform.Nop)))
	if start, _ := text.Peek(512); bytes.IndexByte(start, 0) >= 0 { // An error comes back when the rest is read.
		return nil
	}
	_, err := text.WriteTo(s)
	s.Flush()
	return err
}

// Scan reads a whole text.
func (s *Scanner) Scan(text string) {
	for _, r := range text {
		s.next(r)
	}
	s.Flush()
}

func (s *Scanner) next(r rune) {
	// A tool result in JSON spells its line ends \n, which must not join the next word.
	wasEscaped := s.escaped
	s.escaped = r == '\\'
	if wasEscaped && (r == 'n' || r == 't' || r == 'r') {
		return
	}
	switch r = plain(r); {
	case r == 0:
	case standsAlone(r):
		s.Flush()
		s.word, s.letters = utf8.AppendRune(s.word, r), true
		s.Flush()
	case !unicode.IsLetter(r) && !unicode.IsDigit(r):
		s.Flush()
	case len(s.word) < longestWord:
		s.word, s.letters = utf8.AppendRune(s.word, r), s.letters || unicode.IsLetter(r)
	}
}

// Flush ends the current word.
func (s *Scanner) Flush() {
	word, letters := s.word, s.letters
	s.word, s.letters = s.word[:0], false
	if !letters {
		return
	}
	s.recent[s.count%len(s.recent)] = maphash.Bytes(seed, word)
	if s.count++; s.count < len(s.recent) {
		return
	}
	var run uint64
	for i := range s.recent {
		run = run*0x100000001b3 + s.recent[(s.count+i)%len(s.recent)]
	}
	s.found(Run(run))
}

// Runs collects the runs of length words in text.
func Runs(text string, length int) map[Run]bool {
	runs := map[Run]bool{}
	NewScanner(length, func(run Run) { runs[run] = true }).Scan(text)
	return runs
}

// Spell gives the words of text that make up a run, for quoting.
func Spell(text string, length int, run Run) string {
	found := false
	var starts []int
	scanner := NewScanner(length, func(seen Run) { found = found || seen == run })
	start := 0
	for at, r := range text + " " {
		if len(scanner.word) == 0 {
			start = at
		}
		if scanner.next(r); scanner.count > len(starts) {
			starts = append(starts, start)
		}
		if found {
			return strings.Join(strings.Fields(text[starts[max(0, len(starts)-length)]:at]), " ")
		}
	}
	return ""
}
