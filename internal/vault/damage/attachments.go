package damage

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// attachmentTypes are pictures, recordings and documents, which are kept as they are and not edited.
var attachmentTypes = strings.Fields(`.avif .bmp .gif .heic .jpeg .jpg .png .svg .tif .tiff .webp
	.flac .m4a .mkv .mov .mp3 .mp4 .ogg .wav .webm .doc .docx .epub .odt .pdf .pptx .xls .xlsx .zip`)

// takeOverwrite takes an attachment that was replaced, or any other file that was emptied, as one that is gone.
func (v *vault) takeOverwrite(change tree.Change) error {
	if change.Before.Kind != tree.File {
		return nil
	}
	size, err := sizeOf(change.After)
	if err != nil || (size > 0 && !slices.Contains(attachmentTypes, extensionOf(change.Path))) {
		return err
	}
	onlyGrew, err := tree.Extends(change.Before, change.After)
	if !onlyGrew {
		v.edits = append(v.edits, &edit{source: change.Path, was: note.Parse(""), now: note.Parse(""), isOpaque: true})
	}
	return err
}

// findLostAttachments goes by bytes. It also takes back the loss of any other file that has an exact copy.
func (v *vault) findLostAttachments() error {
	reported := v.reportedPaths()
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
