package adapter

import (
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
)

// mostTextInAList is how many bytes of files' text one list of a trace may hold.
const mostTextInAList = 4 << 20

// textRoom counts the text that a list has taken so far.
type textRoom struct{ used int }

// take gives a file's text, if there is room for it.
func (r *textRoom) take(content []byte) (text string, fits bool) {
	if r.used+len(content) > mostTextInAList {
		return "", false
	}
	r.used += len(content)
	return strings.ToValidUTF8(prose.Decode(content), "\uFFFD"), true
}
