package incident

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// List reads the incidents in those folders, oldest first and once each. A folder that does not exist has none.
func List(folders ...string) ([]*Incident, error) {
	var all []*Incident
	seen := map[string]bool{}
	for _, dir := range folders {
		found, err := readFolder(dir)
		if err != nil {
			return nil, err
		}
		for _, i := range found {
			if !seen[i.ID] {
				seen[i.ID] = true
				all = append(all, i)
			}
		}
	}
	slices.SortFunc(all, func(a, b *Incident) int { return a.Opened.Compare(b.Opened) })
	return all, nil
}

func readFolder(dir string) ([]*Incident, error) {
	items, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var found []*Incident
	for _, item := range items {
		if filepath.Ext(item.Name()) != ".json" || strings.HasPrefix(item.Name(), ".") {
			continue
		}
		i := &Incident{dir: dir}
		if err := schemas.ReadFile(filepath.Join(dir, item.Name()), &i.Incident); err != nil {
			return nil, err
		}
		found = append(found, i)
	}
	return found, nil
}

// Named picks the incident with that ID, or those of the fixture with that ID.
func Named(incidents []*Incident, id string) []*Incident {
	return slices.DeleteFunc(slices.Clone(incidents), func(i *Incident) bool { return i.ID != id && i.Fixture.ID != id })
}

// Unresolved picks the incidents that are still open.
func Unresolved(incidents []*Incident) []*Incident {
	return slices.DeleteFunc(slices.Clone(incidents), func(i *Incident) bool { return i.Resolution != nil })
}
