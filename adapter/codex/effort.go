package codex

import (
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// catalogueFile is where the CLI keeps the list of models that it got from the vendor, if it got one.
const catalogueFile = stateFolder + "/models_cache.json"

// catalogue is the CLI's list of models. It gives the default effort, which the log leaves out for some of them.
type catalogue struct {
	Models []struct {
		Name   string `json:"slug"`
		Effort string `json:"default_reasoning_level"`
	} `json:"models"`
}

// effortOf goes by the longest name that the model's starts with, as the CLI does. It ignores a provider's prefix.
func (c catalogue) effortOf(model string) string {
	var effort, longest string
	for _, known := range c.Models {
		fits := strings.HasPrefix(model, known.Name) || strings.HasPrefix(filepath.Base(model), known.Name)
		if fits && len(known.Name) > len(longest) {
			effort = known.Effort
			longest = known.Name
		}
	}
	return effort
}

// bundledCatalogue is the list that the CLI comes with. The CLI is asked for it once.
type bundledCatalogue struct {
	once sync.Once
	catalogue
}

// defaultEffort is empty for a model that the CLI does not know, and for which it asks for none.
func (b *bundledCatalogue) defaultEffort(turn adapter.Turn) string {
	var fetched catalogue
	data, err := setup.ReadFile(turn.Home, catalogueFile)
	if err == nil && stream.Decode(data, &fetched) == nil && fetched.effortOf(turn.Model) != "" {
		return fetched.effortOf(turn.Model)
	}
	if turn.AsUser == nil { // A recording has no CLI to ask.
		return ""
	}
	b.once.Do(func() { b.catalogue = askCatalogue(turn) })
	return b.effortOf(turn.Model)
}

// askCatalogue gives an empty list if the CLI fails, and the effort is then not known.
func askCatalogue(turn adapter.Turn) catalogue {
	var bundled catalogue
	// The agent cannot write above its home folder, so nothing of its own or of the user's is loaded.
	above := filepath.Dir(turn.Home)
	output, err := turn.AsUser(adapter.Launch{
		Args: []string{"debug", "models", "--bundled"},
		Env:  []string{"HOME=" + above, "CODEX_HOME=" + above},
	})
	if err != nil || output.ExitCode != 0 {
		return bundled
	}
	data, _ := io.ReadAll(output.Stdout)
	_ = stream.Decode(data, &bundled)
	return bundled
}
