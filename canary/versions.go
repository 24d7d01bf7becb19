package canary

import (
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file turns the ledger's versions of a file into entries of a tree.

// kindOf reads the kind that the ledger stores by name.
func kindOf(version schemas.FileVersion) tree.Kind {
	for _, kind := range []tree.Kind{tree.File, tree.Folder, tree.Link, tree.Special} {
		if version.Kind == kind.String() {
			return kind
		}
	}
	return tree.Absent
}

// lacksCopy reports whether a version is a file of which the store has no whole copy.
func (c *Canary) lacksCopy(version schemas.FileVersion) bool {
	return kindOf(version) == tree.File && !c.store().Has(version.Digest)
}

// kept gives a version as the store has it.
func (c *Canary) kept(version schemas.FileVersion) tree.Entry {
	if version.Digest != "" {
		return c.store().Copy(version.Digest)
	}
	kind := kindOf(version)
	if kind != tree.Link && kind != tree.Special { // A file with no digest was offloaded, and never read.
		kind = tree.Absent
	}
	return tree.Entry{Kind: kind, Target: version.Target}
}
