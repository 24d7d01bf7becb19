package damage

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// findLostAttachments goes by bytes. It also takes back the loss of any other file that has an exact copy.
func (v *vault) findLostAttachments() error {
	reported := map[string]bool{}
	for _, harm := range v.Harms {
		reported[harm.Path] = true
	}
	var suspects []*edit
	sizes := map[int64]bool{}
	for _, e := range v.edits {
		if e.source == "" || e.target != "" || (!e.isOpaque && !reported[e.source]) {
			continue
		}
		size, err := sizeOf(v.before[e.source])
		if err != nil {
			return err
		}
		suspects = append(suspects, e)
		sizes[size] = true
	}
	if len(suspects) == 0 {
		return nil
	}
	present, err := v.sumsOfAttachments(sizes)
	if err != nil {
		return err
	}
	copied := map[string]bool{}
	for _, e := range suspects {
		sum, err := v.before[e.source].Sum()
		if err != nil {
			return err
		}
		copied[e.source] = present[sum]
		if e.isOpaque {
			v.add(schemas.FileLost, e, "", fmt.Sprintf("no file has the bytes that %s had", e.source))
		}
	}
	v.Harms = slices.DeleteFunc(v.Harms, func(harm Harm) bool { return copied[harm.Path] })
	return nil
}

// sumsOfAttachments reads only the files that have one of those sizes.
func (v *vault) sumsOfAttachments(sizes map[int64]bool) (map[[sha256.Size]byte]bool, error) {
	sums := map[[sha256.Size]byte]bool{}
	for name, entry := range v.after {
		if entry.Kind != tree.File || note.IsNote(name) || !IsVisible(name) {
			continue
		}
		size, err := sizeOf(entry)
		if err != nil {
			return nil, err
		}
		if !sizes[size] {
			continue
		}
		sum, err := entry.Sum()
		if err != nil {
			return nil, err
		}
		sums[sum] = true
	}
	return sums, nil
}

func sizeOf(entry tree.Entry) (int64, error) {
	file, err := entry.Open()
	if err != nil {
		return 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
