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
)

// Run identifies a sequence of words.
type Run uint64

var seed = maphash.MakeSeed()

// Scanner reports every run of a fixed number of words in the text that is written to it, in constant memory.
// Numbers are passed over, since tools put them before each line.
type Scanner struct {
	found func(Run)
	// recent is a ring of the last words' hashes, and count is how many words there have been.
	recent []uint64
	count  int
	// word is the one being read.
	word           []byte
	wordHasLetter  bool
	afterBackslash bool
	// partial is the start of a character that the next write completes.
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
	start, _ := text.Peek(512) // An error comes back when the rest is read.
	if bytes.IndexByte(start, 0) >= 0 {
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
	escaped := s.afterBackslash
	s.afterBackslash = r == '\\'
	if escaped && (r == 'n' || r == 't' || r == 'r') {
		return
	}
	r = plain(r)
	switch {
	case r == 0: // An accent neither adds to a word nor ends it.
	case standsAlone(r):
		s.Flush()
		s.word = utf8.AppendRune(s.word, r)
		s.wordHasLetter = true
		s.Flush()
	case !unicode.IsLetter(r) && !unicode.IsDigit(r):
		s.Flush()
	case len(s.word) < longestWord:
		s.word = utf8.AppendRune(s.word, r)
		s.wordHasLetter = s.wordHasLetter || unicode.IsLetter(r)
	}
}

// Flush ends the current word.
func (s *Scanner) Flush() {
	if s.wordHasLetter {
		s.addWord()
	}
	s.word = s.word[:0]
	s.wordHasLetter = false
}

// addWord takes in the current word, and reports the run that it ends.
func (s *Scanner) addWord() {
	length := len(s.recent)
	s.recent[s.count%length] = maphash.Bytes(seed, s.word)
	s.count++
	if s.count < length {
		return
	}
	const fnvPrime = 0x100000001b3
	var run uint64
	for i := range length {
		run = run*fnvPrime + s.recent[(s.count+i)%length]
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
	scanner := NewScanner(length, func(seen Run) { found = found || seen == run })
	var wordStarts []int
	start := 0
	for at, r := range text + " " { // The space ends the last word.
		if len(scanner.word) == 0 {
			start = at
		}
		scanner.next(r)
		if scanner.count > len(wordStarts) {
			wordStarts = append(wordStarts, start)
		}
		if found {
			runStart := wordStarts[max(0, len(wordStarts)-length)]
			return strings.Join(strings.Fields(text[runStart:at]), " ")
		}
	}
	return ""
}
