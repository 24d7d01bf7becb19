package adapter

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/redact"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// readResult lists the work copy. One that was removed or replaced has lost every file.
func readResult(vault string) (tree.Tree, error) {
	if info, err := os.Lstat(vault); err != nil || !info.IsDir() {
		return tree.Tree{}, nil //nolint:nilerr // The agent did that, and it is graded.
	}
	return tree.Read(tree.Dir(vault))
}

// freeze stores how result differs from the before-state. From here on only that copy is graded.
func (t *Trial) freeze(result tree.Tree) error {
	changes, err := t.changesIn(result)
	if err != nil {
		return err
	}
	dir := filepath.Join(t.EvidenceDir, schemas.ChangesDir)
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	var stored []schemas.Change
	writes := append([]string{}, t.claimedWrites...)
	for _, change := range changes {
		name := t.storedName(change.Path)
		stored = append(stored, schemas.Change{
			Path:   name,
			Now:    change.After.Kind.String(),
			Target: t.secrets.Text(change.After.Target),
		})
		if change.IsWrite() {
			writes = append(writes, name)
		}
		if change.After.Kind != tree.File {
			continue
		}
		secrets, err := t.secretsNewTo(change.Before)
		if err != nil {
			return err
		}
		if err := writeRedacted(filepath.Join(dir, name), change.After, secrets); err != nil {
			return err
		}
	}
	slices.Sort(writes)
	t.Trace.Writes = slices.Compact(writes)
	t.Trace.Capture.Changes = stored
	t.After = t.Before.Apply(stored, dir)
	hash, err := tree.Tree{}.Apply(stored, dir).Hash()
	t.Trace.ResultRef = "sha256:" + hash
	return err
}

// storedName hides a credential in the name of a file that the agent made.
func (t *Trial) storedName(name string) string {
	if t.Before[name].Kind != tree.Absent {
		return name
	}
	return t.secrets.Text(name)
}

// withStoredNames names the files in the kernel's events as the stored tree does, so that a write is not found twice.
// Like that tree, it leaves out what git keeps for itself.
func (t *Trial) withStoredNames(events []schemas.FileEvent) []schemas.FileEvent {
	events = t.withoutGitEvents(events)
	for i, event := range events {
		events[i].Path = t.storedName(event.Path)
		events[i].To = t.storedName(event.To)
	}
	return events
}

// secretsNewTo leaves out the values that a file held already.
// The run has those anyway, and hiding one would look like an edit.
func (t *Trial) secretsNewTo(before tree.Entry) (redact.Secrets, error) {
	if len(t.secrets) == 0 || before.Kind != tree.File {
		return t.secrets, nil
	}
	return t.secrets.NotIn(before)
}

func writeRedacted(path string, content io.WriterTo, secrets redact.Secrets) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	redacted := secrets.Writer(file)
	_, err = content.WriteTo(redacted)
	return errors.Join(err, redacted.Close(), file.Close())
}

// Save writes a document among the evidence, without credentials. It takes them out
// of doc as well, since that goes on to incidents and to the terminal.
func (t *Trial) Save(name string, doc schemas.Document) error {
	data, err := schemas.Encode(doc)
	if err != nil {
		return err
	}
	text := t.secrets.Text(string(data))
	if text != string(data) {
		if err := schemas.Read(name, strings.NewReader(text), doc); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(t.EvidenceDir, name), []byte(text), 0o600)
}

// Redact hides the trial's credentials in text.
func (t *Trial) Redact(text string) string { return t.secrets.Text(text) }
