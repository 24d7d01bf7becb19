package hooksuite

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/schemas"
)

// Drift is how the files beside a source differ from it. Paths start at its folder.
type Drift struct {
	dir  string
	want map[string][]byte
	// Changed files are missing, different, or sidecars that their fixture no longer has.
	Changed []string
	// Strays belong to no fixture in the source. They may be someone's work, so they are never removed.
	Strays []string
}

// Compare works out the files that a source describes, and looks at those of the hooks that it names.
func Compare(file string) (*Drift, error) {
	var source schemas.HookSource
	if err := readYAML(file, &source); err != nil {
		return nil, err
	}
	d, have := &Drift{dir: filepath.Dir(file), want: map[string][]byte{}}, map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(source.Hooks)) {
		h := source.Hooks[name]
		folders := map[string]map[string]schemas.HookCase{"positive": h.Positive, "negative": h.Negative, "edge": h.Edge}
		for sequence, steps := range h.Sequence {
			folders["sequence/"+sequence] = steps
		}
		for folder, cases := range folders {
			for id, c := range cases {
				if err := d.add(path.Join(name, folder, id), c, h.Defaults); err != nil {
					return nil, fmt.Errorf("%s: %w", file, err)
				}
			}
		}
		files, err := fixtureFiles(filepath.Join(d.dir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for below, data := range files {
			have[name+"/"+below] = data
		}
	}
	for name, want := range d.want {
		if data, found := have[name]; !found || !bytes.Equal(data, want) {
			d.Changed = append(d.Changed, name)
		}
		delete(have, name)
	}
	for name := range have {
		if _, generated := d.want[strings.TrimSuffix(name, path.Ext(name))+".json"]; generated && slices.Contains(sidecars, path.Ext(name)) {
			d.Changed = append(d.Changed, name)
		} else {
			d.Strays = append(d.Strays, name)
		}
	}
	slices.Sort(d.Changed)
	slices.Sort(d.Strays)
	return d, nil
}

func (d *Drift) add(base string, c schemas.HookCase, defaults map[string]jsontext.Value) (err error) {
	files := map[string][]byte{base + ".json": []byte(text(c.Payload))}
	if c.Payload.Kind() == '{' {
		payload := map[string]jsontext.Value{}
		maps.Copy(payload, defaults)
		maps.Copy(payload, members(c.Payload))
		data, err := json.Marshal(payload, json.Deterministic(true))
		if err != nil {
			return err
		}
		files[base+".json"] = append(data, '\n')
	}
	if c.Expected != nil {
		files[base+".expected"] = fmt.Appendln(nil, *c.Expected)
	}
	if c.Stdout != nil {
		files[base+".expected-stdout"] = fmt.Appendln(nil, strings.TrimSpace(*c.Stdout))
	}
	if c.Advance != "" {
		files[base+".advance"] = fmt.Appendln(nil, c.Advance)
	}
	for _, key := range slices.Sorted(maps.Keys(c.Env)) {
		files[base+".env"] = fmt.Appendf(files[base+".env"], "%s='%s'\n", key, c.Env[key])
	}
	maps.Copy(d.want, files)
	_, err = takeStep(files, base) // Write nothing that the runner would refuse.
	return err
}

// Mend writes or removes the files in Changed, and nothing outside the source's folder.
func (d *Drift) Mend() error {
	root, err := os.OpenRoot(d.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range d.Changed {
		if data, wanted := d.want[name]; !wanted {
			err = root.Remove(name)
		} else if err = root.MkdirAll(path.Dir(name), 0o755); err == nil {
			err = root.WriteFile(name, data, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
