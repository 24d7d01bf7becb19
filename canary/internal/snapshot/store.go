package snapshot

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

const (
	version       = 1
	partialPrefix = ".copy-"
)

// Store is a folder with the latest snapshot and one copy of each version of a file that was kept.
type Store string

func (s Store) path() string { return filepath.Join(string(s), "snapshot") }

// Save replaces the stored snapshot, and returns a hash by which to know it again.
// It is binary, since JSON would take most of a second for a large vault.
func (s Store) Save(snapshot *Snapshot) (hash string, err error) {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(snapshot); err != nil {
		return "", err
	}
	hash = fmt.Sprintf("%x", sha256.Sum256(data.Bytes()))
	partial := filepath.Join(string(s), partialPrefix+"snapshot") // One name, so that kills leave no pile.
	if err := os.WriteFile(partial, data.Bytes(), 0o600); err != nil {
		return "", err
	}
	return hash, os.Rename(partial, s.path())
}

// Load returns the stored snapshot and its hash. With none that can be read, it is empty and the hash is "".
func (s Store) Load() (snapshot *Snapshot, hash string) {
	snapshot = &Snapshot{}
	data, err := os.ReadFile(s.path())
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(snapshot) != nil || snapshot.Version != version {
		return &Snapshot{}, ""
	}
	return snapshot, fmt.Sprintf("%x", sha256.Sum256(data))
}

// Copy is the kept file with that digest.
func (s Store) Copy(digest string) tree.Entry {
	return tree.FileIn(string(s), filepath.Join("files", digest[:2], digest))
}

// Has reports whether a copy is there and whole.
func (s Store) Has(digest string) bool {
	if digest == "" {
		return false
	}
	sum, err := s.Copy(digest).Sum()
	return err == nil && Digest(sum).String() == digest
}

// Prune removes the copies that are neither in a snapshot nor wanted, and any that were left half made.
// It touches no other file, and one that it cannot remove only takes up room.
func (s Store) Prune(snapshot *Snapshot, wanted map[string]bool) {
	current := make(map[Digest]struct{})
	for _, file := range snapshot.Files {
		if file.Kept {
			current[file.Digest] = struct{}{}
		}
	}
	for first := range 256 {
		items, _ := os.ReadDir(filepath.Join(string(s), "files", fmt.Sprintf("%02x", first)))
		for _, item := range items {
			if sum, err := hex.DecodeString(item.Name()); err == nil && len(sum) == sha256.Size {
				if _, isCurrent := current[Digest(sum)]; !isCurrent && !wanted[item.Name()] {
					_ = os.Remove(s.Copy(item.Name()).DiskPath())
				}
			}
		}
	}
	items, _ := os.ReadDir(string(s))
	for _, item := range items {
		if strings.HasPrefix(item.Name(), partialPrefix) {
			_ = os.Remove(filepath.Join(string(s), item.Name()))
		}
	}
}
