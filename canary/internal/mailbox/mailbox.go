// Package mailbox passes small letters between processes, as files in a folder. It takes no lock, so nobody waits.
package mailbox

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const extension = ".letter"

// Box is a folder of letters.
type Box string

// Letter is the path of one.
type Letter string

// Post adds a letter, whole or not at all.
func (b Box) Post(content []byte) (Letter, error) {
	if err := os.MkdirAll(string(b), 0o700); err != nil {
		return "", err
	}
	draft := filepath.Join(string(b), fmt.Sprintf("%020d-%d", time.Now().UnixNano(), os.Getpid()))
	defer os.Remove(draft) // Once renamed, it is no longer there.
	if err := os.WriteFile(draft, content, 0o600); err != nil {
		return "", err
	}
	return Letter(draft + extension), os.Rename(draft, draft+extension)
}

// Letters lists those that wait, oldest first.
func (b Box) Letters() []Letter {
	items, _ := os.ReadDir(string(b)) // Nothing may have been posted yet.
	var letters []Letter
	for _, item := range items {
		if filepath.Ext(item.Name()) == extension {
			letters = append(letters, Letter(filepath.Join(string(b), item.Name())))
		}
	}
	return letters
}

// Read leaves the letter in its box.
func (l Letter) Read() ([]byte, error) { return os.ReadFile(string(l)) }

// Discard reports whether this caller, and no other, took the letter out of its box.
func (l Letter) Discard() bool { return os.Remove(string(l)) == nil }

// Waits reports whether the letter is still in its box.
func (l Letter) Waits() bool {
	_, err := os.Stat(string(l))
	return err == nil
}
