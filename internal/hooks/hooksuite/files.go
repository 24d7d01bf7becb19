package hooksuite

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/config"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/schemas"
)

const maxFileMiB = 32

// fixtureFiles maps slash-separated paths to their bytes.
type fixtureFiles map[string][]byte

func (f fixtureFiles) names() []string { return slices.Sorted(maps.Keys(f)) }

// readFixtureFiles reads every payload and sidecar under a hook's folder. A file that may be a misnamed one is listed,
// unread, so that it can be warned of. With an error come the files that were read before it.
func readFixtureFiles(dir string) (fixtureFiles, error) {
	files := fixtureFiles{}
	err := files.addFolder(dir, ".")
	return files, err
}

func (f fixtureFiles) addFolder(dir, folder string) error {
	return fs.WalkDir(os.DirFS(dir), folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		isHidden := strings.HasPrefix(entry.Name(), ".")
		isSequence := entry.IsDir() && path.Dir(name) == sequence // Its name may have any ending.
		if isHidden || isSequence {
			return nil
		}
		file := filepath.Join(dir, name)
		switch {
		case path.Ext(name) == payloadEnding || isSidecar(name):
			f[name], err = textfile.Bytes(file, maxFileMiB)
			return err
		case entry.IsDir():
			return nil
		case strings.Count(name, "/") < 2 && isFolder(file):
			// Hooks may share a category or a sequence by a link, which the walk does not follow by itself.
			return f.addFolder(dir, name)
		case mayBeMisnamed(name):
			f[name] = nil
		}
		return nil
	})
}

// mayBeMisnamed reports whether a file that is neither a payload nor a sidecar was probably meant to be used.
func mayBeMisnamed(name string) bool {
	if strings.Contains(name, "/") {
		return path.Ext(name) != ".md"
	}
	return name == "hook.yml" || slices.Contains(categories, name)
}

// isFolder follows links.
func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func readYAML(file string, into schemas.Document) error {
	data, err := textfile.Bytes(file, maxFileMiB)
	if err != nil {
		return err
	}
	asJSON, err := config.ToJSON(file, bytes.NewReader(data))
	if err != nil {
		return err
	}
	return schemas.Read(file, bytes.NewReader(asJSON), into)
}
