package snapshot

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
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

// prepare makes the folders for the copies.
func (s Store) prepare() error {
	for firstByte := range 256 {
		if err := os.MkdirAll(s.folderFor(firstByte), 0o700); err != nil {
			return err
		}
	}
	return nil
}

func (s Store) folderFor(firstByte int) string {
	return filepath.Join(string(s), copiesDir, fmt.Sprintf("%02x", firstByte))
}

// Add copies a file of about that size into the store, under the digest of the bytes that were really copied.
// An error that it wraps is the file's, and never the store's.
func (s Store) Add(entry tree.Entry, size int64) (Digest, error) {
	const fitsInMemory = 1 << 20
	if size > fitsInMemory {
		return s.AddLarge(entry)
	}
	content := bytes.NewBuffer(make([]byte, 0, size))
	if _, err := entry.WriteTo(content); err != nil {
		return Digest{}, err
	}
	digest := Digest(sha256.Sum256(content.Bytes()))
	return digest, s.failed(s.addSmall(digest.String(), content.Bytes()))
}

// addSmall writes in place, which takes half the time of a rename. A copy that a crash cuts short is in no snapshot,
// and its name gives it away.
func (s Store) addSmall(digest string, content []byte) error {
	target := s.Copy(digest).DiskPath()
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		if s.Has(digest) {
			return nil
		}
		file, err = os.OpenFile(target, os.O_WRONLY, 0)
		err = cmp.Or(err, file.Truncate(int64(len(content)))) // Another worker may be writing the same bytes.
	}
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

// AddLarge is Add for a file of any size.
func (s Store) AddLarge(entry tree.Entry) (Digest, error) {
	partial, err := os.CreateTemp(string(s), partialPrefix)
	if err != nil {
		return Digest{}, s.failed(err)
	}
	defer os.Remove(partial.Name()) // Once renamed, it is no longer there.
	hash := sha256.New()
	_, err = entry.WriteTo(io.MultiWriter(partial, hash))
	if err := errors.Join(err, partial.Close()); err != nil {
		return Digest{}, err
	}
	digest := Digest(hash.Sum(nil))
	target := s.Copy(digest.String()).DiskPath()
	return digest, s.failed(errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.Rename(partial.Name(), target)))
}

// failed does not wrap an error, or a fault of the store's would pass for a file that is gone or closed to us.
func (s Store) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep a copy in %s: %s", s, err.Error())
}

// Release removes the copies that only an earlier snapshot had, unless they are wanted.
func (s Store) Release(earlier, present *Snapshot, wanted map[string]bool) {
	released := map[Digest]bool{}
	for _, was := range earlier.Files {
		if was.Kept && present.Find(was.Path).Digest != was.Digest && !wanted[was.Digest.String()] {
			released[was.Digest] = true
		}
	}
	for _, file := range present.Files {
		delete(released, file.Digest)
	}
	for digest := range released {
		_ = os.Remove(s.Copy(digest.String()).DiskPath()) // One that stays only takes up room.
	}
	s.removePartialFiles()
}

// Prune is Release for every copy in the store. It touches no other file.
func (s Store) Prune(present *Snapshot, wanted map[string]bool) {
	all := &Snapshot{}
	for firstByte := range 256 {
		items, _ := os.ReadDir(s.folderFor(firstByte))
		for _, item := range items {
			if digest, isCopy := parseDigest(item.Name()); isCopy {
				all.Files = append(all.Files, File{Digest: digest, Kept: true})
			}
		}
	}
	s.Release(all, present, wanted)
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
