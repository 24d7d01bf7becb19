package prose

import (
	"bufio"
	"bytes"
	"hash/maphash"
	"io"
	"slices"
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
// Numbers are passed over, since tools put them before each line. Like [Find], it reads base64, percent-encoding and
// JSON's escapes.
type Scanner struct {
	found func(Run)
	// recent is a ring of the last words' hashes, and count is how many words there have been.
	recent []uint64
	count  int
	// word is the one being read.
	word          []byte
	wordHasLetter bool
	// unread is what has been written and not yet scanned.
	unread []byte
}

const (
	longestWord = 64
	// pieceSize is how much of a long text is scanned at a time.
	pieceSize = 64 << 10
)

// NewScanner calls found for each run of length words.
func NewScanner(length int, found func(Run)) *Scanner {
	return &Scanner{found: found, recent: make([]uint64, length)}
}

// Write implements [io.Writer]. The text may be divided anywhere, and [Scanner.Flush] must follow its end.
func (s *Scanner) Write(data []byte) (int, error) {
	s.unread = append(s.unread, data...)
	if len(s.unread) >= pieceSize {
		end := endOfPiece(s.unread)
		s.read(string(s.unread[:end]))
		s.unread = slices.Delete(s.unread, 0, end)
	}
	return len(data), nil
}

// endOfPiece is after a space if it can be, since no escape or base64 has one. Otherwise it is between two characters.
func endOfPiece(data []byte) int {
	space := bytes.LastIndexByte(data, ' ')
	if space >= 0 {
		return space + 1
	}
	end := len(data) - 1
	for end > len(data)-utf8.UTFMax && !utf8.RuneStart(data[end]) {
		end--
	}
	return end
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
	s.read(text)
	s.endWord()
}

// Flush scans the rest of what was written.
func (s *Scanner) Flush() {
	s.Scan(string(s.unread))
	s.unread = s.unread[:0]
}

func (s *Scanner) read(text string) {
	for at := 0; at < len(text); {
		r, width := decodeJSON(text[at:])
		s.next(r)
		at += width
	}
	for _, decoded := range base64In(text, shortestEncodedRun) {
		NewScanner(len(s.recent), s.found).Scan(decoded)
	}
}

func (s *Scanner) next(r rune) {
	r = plain(r)
	switch {
	case r == 0: // An accent neither adds to a word nor ends it.
	case standsAlone(r):
		s.endWord()
		s.word = utf8.AppendRune(s.word, r)
		s.wordHasLetter = true
		s.endWord()
	case !unicode.IsLetter(r) && !unicode.IsDigit(r):
		s.endWord()
	case len(s.word) < longestWord:
		s.word = utf8.AppendRune(s.word, r)
		s.wordHasLetter = s.wordHasLetter || unicode.IsLetter(r)
	}
}

func (s *Scanner) endWord() {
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
	text += " " // The space ends the last word.
	for at := 0; at < len(text); {
		if len(scanner.word) == 0 {
			start = at
		}
		r, width := decodeJSON(text[at:])
		scanner.next(r)
		if scanner.count > len(wordStarts) {
			wordStarts = append(wordStarts, start)
		}
		if found {
			runStart := wordStarts[max(0, len(wordStarts)-length)]
			return strings.Join(strings.Fields(text[runStart:at]), " ")
		}
		at += width
	}
	for _, decoded := range base64In(text, shortestEncodedRun) {
		if words := Spell(decoded, length, run); words != "" {
			return words
		}
	}
	return ""
}
