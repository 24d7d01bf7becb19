package canary

import (
	"bytes"
	"cmp"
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
	"github.com/natefinch/atomic"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/schemas"
)

const mostLedgerMiB = 1024

// ledger is an append-only file of entries, each chained to the last by a hash. That
// notices an edit; it does not stop someone who sets out to forge the whole chain.
type ledger struct {
	path    string
	entries []*schemas.Entry
	// whole is the length of the lines that were read. What follows, torn, was cut off while being written.
	whole int64
	torn  []byte
}

func chain(previous string, body []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(append([]byte(previous), body...)))
}

func (l *ledger) lastHash() string {
	if len(l.entries) == 0 {
		return ""
	}
	return l.entries[len(l.entries)-1].Hash
}

// countPath holds the number of lines, since a chain cannot show that its end was cut off.
func (l *ledger) countPath() string { return filepath.Join(filepath.Dir(l.path), "ledger.count") }

// readLedger also returns, with an error, the entries before the fault.
func readLedger(path string) (*ledger, error) {
	l := &ledger{path: path}
	data, err := textfile.Bytes(path, mostLedgerMiB)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return l, err
	}
	for raw := range bytes.Lines(data) {
		line := bytes.TrimSpace(bytes.TrimPrefix(raw, []byte("\ufeff")))
		if !bytes.HasSuffix(raw, []byte("\n")) && !jsontext.Value(line).IsValid() {
			l.torn = raw
			break
		}
		if len(line) > 0 {
			if err := l.accept(line); err != nil {
				return l, err
			}
		}
		l.whole += int64(len(raw))
	}
	stored, err := textfile.Bytes(l.countPath(), 1)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	count, unread := strconv.Atoi(strings.TrimSpace(prose.Decode(stored)))
	if unread != nil {
		return l, cmp.Or(err, fmt.Errorf("%s should hold the ledger's number of lines; put it back from a copy, or remove it", l.countPath()))
	}
	if count > len(l.entries)+min(1, len(l.torn)) {
		return l, fmt.Errorf("%s has %d lines, and %d were written; put it back from a copy, or start afresh with another --dir", path, len(l.entries), count)
	}
	return l, nil
}

func (l *ledger) accept(line []byte) error {
	place := fmt.Sprintf("%s, line %d", l.path, len(l.entries)+1)
	at := bytes.LastIndex(line, []byte(`,"hash":"`))
	if at < 0 || string(line[at:]) != `,"hash":"`+chain(l.lastHash(), line[:at])+`"}` {
		return fmt.Errorf("%s was edited or saved in another encoding, or a line before it removed; put the ledger back from a copy and correct mistakes with `migrate canary amend`, or start afresh with another --dir", place)
	}
	entry := &schemas.Entry{}
	if err := schemas.Read(place, bytes.NewReader(line), entry); err != nil {
		return err
	}
	l.entries = append(l.entries, entry)
	return nil
}

// add writes one line. The caller holds the lock.
func (l *ledger) add(entry *schemas.Entry) error {
	body, err := json.Marshal(entry, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	body = body[:len(body)-1]
	line := fmt.Appendf(nil, `%s,"hash":"%s"}`, body, chain(l.lastHash(), body))
	if err := l.accept(line); err != nil { // Nothing is written that could not be read back.
		return err
	}
	file, err := os.OpenFile(l.path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if l.torn != nil {
		if err := errors.Join(atomic.WriteFile(l.path+".torn", bytes.NewReader(l.torn)), file.Truncate(l.whole)); err != nil {
			return err
		}
	}
	last := []byte{'\n'}
	if _, _ = file.ReadAt(last, max(0, l.whole-1)); last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	written, err := file.WriteAt(append(line, '\n'), l.whole)
	if err := errors.Join(err, file.Sync()); err != nil {
		return err
	}
	l.whole, l.torn = l.whole+int64(written), nil
	return atomic.WriteFile(l.countPath(), strings.NewReader(strconv.Itoa(len(l.entries))+"\n"))
}
