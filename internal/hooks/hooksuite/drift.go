package hooksuite

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// Drift is how the files beside a source differ from it. Paths start at its folder.
type Drift struct {
	dir  string
	want fixtureFiles
	// changed files are missing, different, or sidecars that their fixture no longer has.
	changed []string
	// strays belong to no fixture in the source. They may be someone's work, so they are never removed.
	strays []string
	mended bool
}

// Compare works out the files that a source describes, and looks at those of the hooks that it names.
func Compare(file string) (*Drift, error) {
	var source schemas.HookSource
	if err := readYAML(file, &source); err != nil {
		return nil, err
	}
	dir := filepath.Dir(file)
	want := fixtureFiles{}
	have := fixtureFiles{}
	for _, hook := range slices.Sorted(maps.Keys(source.Hooks)) {
		generated, err := generateHook(hook, source.Hooks[hook])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		maps.Copy(want, generated)

		existing, err := readFixtureFiles(filepath.Join(dir, hook))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for name, data := range existing {
			have[hook+"/"+name] = data
		}
	}
	return newDrift(dir, want, have), nil
}

func newDrift(dir string, want, have fixtureFiles) *Drift {
	d := &Drift{dir: dir, want: want}
	for name, wanted := range want {
		data, found := have[name]
		if !found || !bytes.Equal(data, wanted) {
			d.changed = append(d.changed, name)
		}
	}
	for name := range have {
		if _, isWanted := want[name]; isWanted {
			continue
		}
		payload := strings.TrimSuffix(name, path.Ext(name)) + payloadEnding
		if _, inSource := want[payload]; inSource && isSidecar(name) {
			d.changed = append(d.changed, name)
		} else {
			d.strays = append(d.strays, name)
		}
	}
	slices.Sort(d.changed)
	slices.Sort(d.strays)
	return d
}

// Found reports whether the files differed from the source when they were compared.
func (d *Drift) Found() bool { return len(d.changed) > 0 || len(d.strays) > 0 }

// Mend writes or removes the files that have changed, and nothing outside the source's folder.
func (d *Drift) Mend() error {
	root, err := os.OpenRoot(d.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range d.changed {
		if err := d.mendFile(root, name); err != nil {
			return err
		}
	}
	d.mended = true
	return nil
}

func (d *Drift) mendFile(root *os.Root, name string) error {
	data, isWanted := d.want[name]
	if !isWanted {
		return root.Remove(name)
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return root.WriteFile(name, data, 0o644)
}

// Text writes a line for each file that differs, or that did until it was mended.
func (d *Drift) Text(w io.Writer) {
	terminal := doc.NewTerminal(w)
	if !d.Found() {
		terminal.Line(doc.Good, "The fixtures match their source.")
		return
	}
	label := "differs from the source: "
	if d.mended {
		label = "updated: "
	}
	for _, name := range d.changed {
		terminal.Line(doc.Plain, label+name)
	}
	for _, name := range d.strays {
		terminal.Line(doc.Unsure, "not in the source, so add it there or delete it: "+name)
	}
}
