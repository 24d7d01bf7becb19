package drafting

import (
	"path/filepath"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// receiptPath is where the context's part of the record is kept, beside the context. Without it, a change to the vault
// would pass for an edit wherever there is no suite: after `migrate init`, or once a person has removed theirs.
func receiptPath(contextDir string) string {
	contextDir = filepath.Clean(contextDir)
	return filepath.Join(filepath.Dir(contextDir), "."+filepath.Base(contextDir)+"."+recordFile)
}

func writeReceipt(vaultDir, contextDir string, record schemas.Drafts) error {
	path := receiptPath(contextDir)
	if tree.Holds(vaultDir, path) {
		return nil
	}
	receipt := schemas.Drafts{Version: schemas.Version, Context: record.Context, Policy: record.Policy}
	return store.WriteDocument(path, &receipt)
}

// saveContextRecord stores the record after a change to the context or its policy.
func (d *drafter) saveContextRecord() error {
	if err := d.record.save(); err != nil {
		return err
	}
	return writeReceipt(d.Vault, d.Spec.Context, d.record.Drafts)
}

// NoteContext gives a context that was just taken from a vault its receipt.
func NoteContext(vaultDir, contextDir string, context tree.Tree) error {
	hashes, err := hashEach(context)
	if err != nil {
		return err
	}
	return writeReceipt(vaultDir, contextDir, schemas.Drafts{Context: hashes})
}

func hashEach(files tree.Tree) (map[string]string, error) {
	hashes := map[string]string{}
	for _, name := range files.Paths() {
		hash, err := fileDraft(files[name]).hash()
		if err != nil {
			return nil, err
		}
		hashes[name] = hash
	}
	return hashes, nil
}
