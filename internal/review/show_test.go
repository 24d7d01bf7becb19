package review

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/schemas"
)

func TestTheLastMessageIsTheOneThatTheOwnerSaw(t *testing.T) {
	const reply = `I set "outcome" in the front matter.`
	work := []schemas.Step{{Kind: schemas.MessageStep, Output: "Looking."}, {Kind: schemas.MessageStep, Output: reply}}
	closing := schemas.Step{Kind: schemas.PromptStep, Output: schemas.ClosingOpening}
	for name, steps := range map[string][]schemas.Step{
		"no closing question": work,
		"an answer in prose":  append(work, closing, schemas.Step{Kind: schemas.MessageStep, Output: "It is done."}),
	} {
		var lines []byte
		for _, step := range steps {
			line, err := json.Marshal(step)
			check(t, err)
			lines = append(append(lines, line...), '\n')
		}
		path := filepath.Join(t.TempDir(), schemas.TranscriptFile)
		check(t, os.WriteFile(path, lines, 0o600))
		got, err := lastMessage(schemas.Transcript(path))
		check(t, err)
		if got != reply {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
