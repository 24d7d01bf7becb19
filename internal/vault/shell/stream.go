package shell

import (
	"encoding/hex"
	"strings"
)

// unknown stands for text that cannot be worked out. As a character, it travels through
// variables, pipes and nested scripts with no help, and spoils every word that it lands in.
const unknown = "\uFFFF"

// Unknown is how such text stands in the result of [Effect.Text].
const Unknown = unknown

const unknownPath = "/" + unknown

func known(text string) bool { return !strings.Contains(text, unknown) }

// A stream is what a command printed.
type stream struct {
	text   []byte
	listed []string // the folders of which it is a listing
	// files were passed on whole, as cat does. Each stands in the text as one unknown.
	files []string
	// isGuess means that some of the text may not have been printed, or not in that form.
	isGuess bool
}

// String gives the text. A nil stream has none.
func (s *stream) String() string {
	if s == nil {
		return ""
	}
	return string(s.text)
}

func unknownStream() *stream { return &stream{text: []byte(unknown)} }

func (s *stream) add(more *stream) {
	s.text = append(s.text, more.text...)
	s.listed = append(s.listed, more.listed...)
	s.files = append(s.files, more.files...)
	s.isGuess = s.isGuess || more.isGuess
}

// print adds to standard output, if that is piped or redirected. listed are the folders that the text lists.
func (f frame) print(text string, listed ...string) {
	f.passOn(&stream{text: []byte(text), listed: listed})
}

// passOn is print for what was read from a file or a pipe.
func (f frame) passOn(s *stream) {
	if f.out != nil && f.spend(s.cost()) {
		f.out.add(s)
		f.out.isGuess = f.out.isGuess || !f.reached()
	}
}

// cost is the work of copying a stream.
func (s *stream) cost() int { return len(s.text)/bytesPerUnit + len(s.listed) + len(s.files) }

func (f frame) printUnknown() { f.print(unknown + "\n") }

func (f frame) printLines(lines, listed []string) { f.print(strings.Join(lines, "\n")+"\n", listed...) }

// printSomeFileIn prints a listing of located folders whose lines cannot be worked out.
func (f frame) printSomeFileIn(folders []string) { f.print(someFileIn(folders)+"\n", folders...) }

// printSomeOfStdin follows a program that passes on some of its input, and we cannot tell which.
func (f frame) printSomeOfStdin() { f.print(someFileIn(f.stdin().listed)+"\n", f.stdin().listed...) }

func (f frame) stdin() *stream {
	if f.in == nil || !f.spend(len(f.in.text)/bytesPerUnit) {
		return unknownStream()
	}
	return f.in
}

func (f frame) stdinText() string    { return string(f.stdin().text) }
func (f frame) stdinLines() []string { return splitAt(f.stdinText(), "\n") }

// someFileIn is an unknown word that remembers which folders it was picked from, so that reading it counts as
// a search of them. They are written in hexadecimal, which no splitting or globbing can damage.
func someFileIn(folders []string) string {
	return unknown + hex.EncodeToString([]byte(strings.Join(folders, "\x00")))
}

// foldersBehind undoes someFileIn, for a word that is no more than that or starts with the folder.
func (f frame) foldersBehind(word string) []string {
	prefix, encoded, _ := strings.Cut(word, unknown)
	folders, err := hex.DecodeString(encoded)
	if err != nil || !strings.HasPrefix(string(folders), "/") {
		return nil
	}
	if p, _ := f.locateWord(prefix, followLink); prefix != "" && p != string(folders) {
		return nil
	}
	return splitAt(string(folders), "\x00")
}

// splitAt splits text at any of the separators, and drops empty pieces.
func splitAt(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}
