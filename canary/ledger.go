package canary

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/schemas"
)

const (
	maxLedgerMiB = 1024
	// hashMember begins the last member of each line. The hash covers all that comes before it.
	hashMember    = `,"hash":"`
	byteOrderMark = "\ufeff"
)

// ledger is an append-only file of entries, each chained to the last by a hash. That
// notices an edit; it does not stop someone who sets out to forge the whole chain.
type ledger struct {
	path    string
	entries []*schemas.Entry
	// size is the length in bytes of the whole lines.
	size int64
	// torn is what follows them: a line that was cut off while it was being written.
	torn []byte
}

// readLedger also returns, with an error, the entries before the fault.
func readLedger(path string) (*ledger, error) {
	l := &ledger{path: path}
	data, err := textfile.Bytes(path, maxLedgerMiB)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return l, err
	}
	for raw := range bytes.Lines(data) {
		line := bytes.TrimSpace(bytes.TrimPrefix(raw, []byte(byteOrderMark)))
		if !bytes.HasSuffix(raw, []byte("\n")) && !jsontext.Value(line).IsValid() {
			l.torn = raw
			break
		}
		if len(line) > 0 {
			entry, err := l.parseNext(line)
			if err != nil {
				return l, err
			}
			l.entries = append(l.entries, entry)
		}
		l.size += int64(len(raw))
	}
	return l, l.checkCount()
}

// countPath holds the number of lines, since a chain cannot show that its end was cut off.
func (l *ledger) countPath() string { return filepath.Join(filepath.Dir(l.path), countFile) }

func (l *ledger) checkCount() error {
	stored, err := textfile.Bytes(l.countPath(), 1)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	written, err := strconv.Atoi(strings.TrimSpace(prose.Decode(stored)))
	if err != nil {
		return fmt.Errorf("%s should hold the ledger's number of lines; put it back from a copy, or remove it",
			l.countPath())
	}
	found := len(l.entries)
	if l.torn != nil {
		found++
	}
	if found < written {
		return fmt.Errorf("%s has %d lines, and %d were written; "+
			"put it back from a copy, or start afresh with another --dir", l.path, len(l.entries), written)
	}
	return nil
}

// ending gives the end of the next line: the hash that chains its body to the last entry, and the closing brace.
func (l *ledger) ending(body []byte) string {
	hash := sha256.New()
	if len(l.entries) > 0 {
		hash.Write([]byte(l.entries[len(l.entries)-1].Hash))
	}
	hash.Write(body)
	return fmt.Sprintf(`%s%x"}`, hashMember, hash.Sum(nil))
}

// parseNext reads a line that must follow the last entry in the chain.
func (l *ledger) parseNext(line []byte) (*schemas.Entry, error) {
	place := fmt.Sprintf("%s, line %d", l.path, len(l.entries)+1)
	bodyEnd := bytes.LastIndex(line, []byte(hashMember))
	if bodyEnd < 0 || string(line[bodyEnd:]) != l.ending(line[:bodyEnd]) {
		return nil, fmt.Errorf("%s was edited or saved in another encoding, or a line before it removed; "+
			"put the ledger back from a copy and correct mistakes with `migrate canary amend`, "+
			"or start afresh with another --dir", place)
	}
	entry := &schemas.Entry{}
	if err := schemas.Read(place, bytes.NewReader(line), entry); err != nil {
		return nil, err
	}
	return entry, nil
}

// add writes one line, and returns the entry as it will be read back. The caller holds the lock.
func (l *ledger) add(entry *schemas.Entry) (*schemas.Entry, error) {
	object, err := json.Marshal(entry, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	body := bytes.TrimSuffix(object, []byte("}"))
	line := append(body, l.ending(body)...)
	stored, err := l.parseNext(line) // Nothing is written that could not be read back.
	if err != nil {
		return nil, err
	}
	if err := l.writeLine(line); err != nil {
		return nil, err
	}
	l.entries = append(l.entries, stored)
	count := strconv.Itoa(len(l.entries)) + "\n"
	return stored, textfile.Replace(l.countPath(), strings.NewReader(count))
}

func (l *ledger) writeLine(line []byte) error {
	file, err := os.OpenFile(l.path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := l.setTornLineAside(file); err != nil {
		return err
	}
	if l.lacksFinalNewline(file) {
		line = append([]byte("\n"), line...)
	}
	written, err := file.WriteAt(append(line, '\n'), l.size)
	if err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	l.size += int64(written)
	return nil
}

func (l *ledger) setTornLineAside(file *os.File) error {
	if l.torn == nil {
		return nil
	}
	if err := textfile.Replace(l.path+".torn", bytes.NewReader(l.torn)); err != nil {
		return err
	}
	if err := file.Truncate(l.size); err != nil {
		return err
	}
	l.torn = nil
	return nil
}

// lacksFinalNewline is true of a last line that is whole but for its newline.
func (l *ledger) lacksFinalNewline(file *os.File) bool {
	last := make([]byte, 1)
	_, err := file.ReadAt(last, max(0, l.size-1))
	return err == nil && last[0] != '\n'
}
