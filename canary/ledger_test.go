package canary

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

// threeLines writes a ledger, and returns its path and lines.
func threeLines(t *testing.T) (string, []string) {
	l := &ledger{path: filepath.Join(t.TempDir(), ledgerFile)}
	for _, note := range []string{"first", "second", "third"} {
		_, err := l.add(&schemas.Entry{Version: schemas.Version, Kind: schemas.RollbackEntry, Note: note})
		check(t, err)
	}
	return l.path, strings.SplitAfter(readFile(t, l.path), "\n")[:3]
}

func TestTheChainNoticesDamage(t *testing.T) {
	path, lines := threeLines(t)
	for name, c := range map[string]struct {
		text     string
		readable int
		damaged  bool
	}{
		"untouched":          {text: lines[0] + lines[1] + lines[2], readable: 3},
		"saved on Windows":   {text: byteOrderMark + strings.ReplaceAll(strings.Join(lines, ""), "\n", "\r\n"), readable: 3},
		"an edit":            {text: lines[0] + strings.Replace(lines[1], "second", "2nd", 1), readable: 1, damaged: true},
		"a line removed":     {text: lines[0] + lines[2], readable: 1, damaged: true},
		"two lines swapped":  {text: lines[1] + lines[0] + lines[2], damaged: true},
		"the last line gone": {text: lines[0] + lines[1], readable: 2, damaged: true},
	} {
		writeFile(t, path, c.text)
		l, err := readLedger(path)
		equal(t, name+": damaged", err != nil, c.damaged)
		equal(t, name+": entries", len(l.entries), c.readable)
	}
}

func TestALedgerGoesOnAfterACutOffWrite(t *testing.T) {
	for name, c := range map[string]struct{ lostBytes, entries int }{
		"in a line":          {lostBytes: 20, entries: 2},
		"before its newline": {lostBytes: 1, entries: 3},
	} {
		t.Run(name, func(t *testing.T) {
			path, lines := threeLines(t)
			rest := lines[2][:len(lines[2])-c.lostBytes]
			writeFile(t, path, lines[0]+lines[1]+rest)
			l, err := readLedger(path)
			check(t, err)
			equal(t, "entries", len(l.entries), c.entries)

			_, err = l.add(&schemas.Entry{Version: schemas.Version, Kind: schemas.PromoteEntry})
			check(t, err)
			l, err = readLedger(path)
			check(t, err)
			equal(t, "entries after one more", len(l.entries), c.entries+1)
			equal(t, "torn bytes", len(l.torn), 0)
			if c.entries == 2 {
				equal(t, "what was set aside", readFile(t, path+".torn"), rest)
			}
		})
	}
}

func TestADamagedLedgerStillNamesTheIncumbent(t *testing.T) {
	w := newWorld(t)
	check(t, w.start().Close())
	model, err := ModelToUse(w.dir)
	check(t, err)
	equal(t, "model", model, candidate)

	path := filepath.Join(w.dir, ledgerFile)
	writeFile(t, path, readFile(t, path)+"{}\n")
	model, err = ModelToUse(w.dir)
	wantRefusal(t, "a damaged ledger", err)
	equal(t, "model", model, incumbent)
}
