package snapshot

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

const (
	version   = 1
	copiesDir = "files"
	// partialPrefix begins the name of a file that is not yet whole.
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
	partial := filepath.Join(string(s), partialPrefix+"snapshot") // One name, so that kills leave no pile.
	if err := os.WriteFile(partial, data.Bytes(), 0o600); err != nil {
		return "", err
	}
	return hashOf(data.Bytes()), os.Rename(partial, s.path())
}

// Load returns the stored snapshot and its hash. With none that can be read, it is empty and the hash is "".
func (s Store) Load() (snapshot *Snapshot, hash string) {
	data, err := os.ReadFile(s.path())
	if err != nil {
		return &Snapshot{}, ""
	}
	snapshot = &Snapshot{}
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(snapshot); err != nil || snapshot.Version != version {
		return &Snapshot{}, ""
	}
	return snapshot, hashOf(data)
}

func hashOf(data []byte) string { return Digest(sha256.Sum256(data)).String() }

// Copy is the kept file with that digest.
func (s Store) Copy(digest string) tree.Entry {
	return tree.FileIn(string(s), filepath.Join(copiesDir, digest[:2], digest))
}

// Has reports whether a copy is there and whole.
func (s Store) Has(digest string) bool {
	if digest == "" {
		return false
	}
	sum, err := s.Copy(digest).Sum()
	return err == nil && Digest(sum).String() == digest
}

// add copies a file into the store, under the digest of the bytes that were really copied.
func (s Store) add(entry tree.Entry) (Digest, error) {
	partial, err := os.CreateTemp(string(s), partialPrefix)
	if err != nil {
		// It is not wrapped, or a missing store would pass for a file that has left the vault.
		return Digest{}, errors.New(err.Error())
	}
	digest, err := s.fillAndRename(partial, entry)
	if err != nil {
		_ = os.Remove(partial.Name())
	}
	return digest, err
}

func (s Store) fillAndRename(partial *os.File, entry tree.Entry) (Digest, error) {
	hash := sha256.New()
	_, err := entry.WriteTo(io.MultiWriter(partial, hash))
	if err := errors.Join(err, partial.Close()); err != nil {
		return Digest{}, err
	}
	digest := Digest(hash.Sum(nil))
	target := s.Copy(digest.String()).DiskPath()
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return Digest{}, err
	}
	return digest, os.Rename(partial.Name(), target)
}

// Prune removes the copies that are neither in a snapshot nor wanted, and any that were left half made.
// It touches no other file, and one that it cannot remove only takes up room.
func (s Store) Prune(snapshot *Snapshot, wanted map[string]bool) {
	inSnapshot := map[Digest]bool{}
	for _, file := range snapshot.Files {
		if file.Kept {
			inSnapshot[file.Digest] = true
		}
	}
	for firstByte := range 256 {
		items, _ := os.ReadDir(filepath.Join(string(s), copiesDir, fmt.Sprintf("%02x", firstByte)))
		for _, item := range items {
			digest, isCopy := parseDigest(item.Name())
			if isCopy && !inSnapshot[digest] && !wanted[item.Name()] {
				_ = os.Remove(s.Copy(item.Name()).DiskPath())
			}
		}
	}
	s.removePartialFiles()
}

func parseDigest(text string) (digest Digest, ok bool) {
	sum, err := hex.DecodeString(text)
	if err != nil || len(sum) != sha256.Size {
		return Digest{}, false
	}
	return Digest(sum), true
}

func (s Store) removePartialFiles() {
	items, _ := os.ReadDir(string(s))
	for _, item := range items {
		if strings.HasPrefix(item.Name(), partialPrefix) {
			_ = os.Remove(filepath.Join(string(s), item.Name()))
		}
	}
}
