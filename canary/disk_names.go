package canary

import (
	"bytes"
	"encoding/gob"
	"maps"
	"os"
	"path"
	"path/filepath"
	"unicode/utf8"

	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// diskNames gives, by its path in the ledger, the name of each file or folder that the disk spells otherwise,
// as it does one that came from a Mac. So one that has gone comes back under the very name that it had.
type diskNames map[string]string

func (c *Canary) diskNames() diskNames {
	names := diskNames{}
	data, err := os.ReadFile(filepath.Join(c.dir, diskNamesFile))
	if err == nil {
		_ = gob.NewDecoder(bytes.NewReader(data)).Decode(&names) // Without them, a name is spelt as in the ledger.
	}
	return names
}

// keepDiskNames stores the names of the present files, and keeps those of files that have gone.
func (c *Canary) keepDiskNames(live tree.Tree) error {
	earlier := c.diskNames()
	names := maps.Clone(earlier)
	for name, entry := range live {
		isASCII := utf8.RuneCountInString(name) == len(name) && utf8.ValidString(name)
		if isASCII || entry.DiskPath() == "" {
			continue
		}
		stored, onDisk := asInLedger(name), filepath.Base(entry.DiskPath())
		names[stored] = onDisk
		if onDisk == path.Base(stored) {
			delete(names, stored)
		}
	}
	if maps.Equal(names, earlier) {
		return nil
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(names); err != nil {
		return err
	}
	return textfile.Replace(filepath.Join(c.dir, diskNamesFile), &data)
}

// asInLedger replaces each byte that is not UTF-8, as JSON does.
func asInLedger(name string) string { return string([]rune(name)) }

// byLedgerNames lets a listing be searched for the ledger's paths.
func byLedgerNames(live tree.Tree) tree.Tree {
	for name, entry := range live {
		if !utf8.ValidString(name) {
			delete(live, name)
			live[asInLedger(name)] = entry
		}
	}
	return live
}
