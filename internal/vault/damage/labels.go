package damage

import (
	"strings"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/schemas"
)

// findLostLabels looks for what organised a file's text, and went while that text stayed: headings, lines of tags,
// and a canvas's arrows and names. It passes over a file that has lost text, since each loss is reported once.
func (v *vault) findLostLabels() error {
	reported := v.reportedPaths()
	for _, e := range v.edits {
		if !e.isComparable() || reported[e.source] {
			continue
		}
		lost, err := v.lostLabels(e)
		if err != nil {
			return err
		}
		if len(lost) > 0 {
			v.add(schemas.PassageLost, e, "", "-"+strings.Join(lost, "\n-"))
			v.Harms[len(v.Harms)-1].OnlyLabels = true
		}
	}
	return nil
}

func (v *vault) lostLabels(e *edit) ([]string, error) {
	switch {
	case isCanvas(e.source) && isCanvas(e.target):
		return v.lostFromCanvas(e)
	case note.IsNote(e.source):
		return append(lostHeadings(e), v.lostTags(e)...), nil
	}
	return nil, nil
}

func (v *vault) reportedPaths() map[string]bool {
	reported := map[string]bool{}
	for _, harm := range v.Harms {
		reported[harm.Path] = true
	}
	return reported
}
