package proof

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/textfile"
)

// A shorter text could be in a CLI's own prompt by chance.
const shortestInstructions = 16

// usersInstructionFiles lists where the user may keep instructions of their own: in a CLI's folder, or above dir.
// Nothing may be planted there, so their own text has to show whether they load.
func usersInstructionFiles(dir string) []string {
	home, _ := os.UserHomeDir()
	var files []string
	for _, cli := range harnesses.Infos() {
		for _, folder := range cli.StateFolders {
			files = append(files, filepath.Join(home, folder, cli.Contract))
		}
		for above := dir; above != filepath.Dir(above); {
			above = filepath.Dir(above)
			files = append(files, filepath.Join(above, cli.Contract))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// instructionsIn lists the files whose whole text was sent.
func instructionsIn(sent string, files []string) []string {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	sent = words(sent)
	return slices.DeleteFunc(files, func(file string) bool {
		data, _ := textfile.Bytes(file, 1) // Most often there is no such file.
		text := words(prose.Decode(data))
		return len(text) < shortestInstructions || !strings.Contains(sent, text)
	})
}
