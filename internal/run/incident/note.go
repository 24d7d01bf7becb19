package incident

import (
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
)

const maxFailuresInNote = 10

// Note gives the note as the person left it, or the failures if it cannot be read.
func (i *Incident) Note() string {
	text := strings.Join(i.Failures, "\n")
	if note, err := os.ReadFile(i.NotePath()); err == nil {
		text = string(note)
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// draftNote says what happened, and leaves the cause and the fix for a person to write.
func (i *Incident) draftNote(where string) string {
	agent := "Model"
	if i.Demo {
		agent = "Script, not a model"
	}
	trace := url.URL{Path: i.Trace}

	var note strings.Builder
	fmt.Fprintf(&note, "# Incident %s\n\n", doc.Code(i.ID))
	fmt.Fprintf(&note, "- %s: %s\n", agent, doc.Code(i.Model))
	fmt.Fprintf(&note, "- Where: %s\n", where)
	fmt.Fprintf(&note, "- Kind: %s\n", i.Kind())
	fmt.Fprintf(&note, "- Opened: %s\n", i.Opened.Format("2006-01-02 15:04 MST"))
	fmt.Fprintf(&note, "- [Trace](<%s>)\n", trace.EscapedPath())
	note.WriteString("\n## What happened\n\n")
	for _, failure := range i.Failures[:min(len(i.Failures), maxFailuresInNote)] {
		fmt.Fprintf(&note, "- %s\n", doc.Code(failure))
	}
	note.WriteString("\n## Cause\n")
	note.WriteString("\n## Smallest fix\n\n")
	note.WriteString("A guard, or a change to the contract, the fixture or the adapter. ")
	note.WriteString("A changed prompt alone is no fix.\n")
	return note.String()
}
