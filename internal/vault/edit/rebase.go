package edit

import (
	"slices"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/schemas"
)

// Rebase is [Apply] for a text that others may have changed before the edit was made.
// Where the log says what the tool found, their changes stay out of the result.
func Rebase(text string, edit *schemas.Edit) (after string, ok bool) {
	if edit == nil || edit.Base == nil || note.NoChange.Allows(text, *edit.Base) {
		return Apply(text, edit)
	}
	result, ok := Apply(*edit.Base, edit)
	if !ok {
		return "", false
	}
	if note.AppendOnly.Allows(*edit.Base, result) {
		return Append(text, note.Lines(result)[len(note.Lines(*edit.Base)):]), true
	}
	if edit.Whole == nil {
		if after, ok := Apply(text, edit); ok {
			return after, true
		}
	}
	return carryOver(linesOf(text), linesOf(*edit.Base), linesOf(result))
}

// carryOver makes in lines the change that led from base to result, taking all of it as one hunk.
func carryOver(lines, base, result []string) (after string, ok bool) {
	leading, trailing := sharedEnds(base, result)
	end := len(base) - trailing
	added := result[leading : len(result)-trailing]
	// An unchanged line beside it says where it goes. Others may have changed one of the two.
	for _, context := range []struct{ above, below int }{{1, 1}, {1, 0}, {0, 1}} {
		from, to := max(leading-context.above, 0), min(end+context.below, len(base))
		h := hunk{start: from, old: base[from:to]}
		at := h.locate(lines, 0)
		if at >= 0 && len(h.old) > 0 {
			return Append("", slices.Concat(lines[:at+leading-from], added, lines[at+end-from:])), true
		}
	}
	return "", false
}
