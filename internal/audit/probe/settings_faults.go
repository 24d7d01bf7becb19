package probe

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/text/symptom"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// brokenSettings lists the files that are written so that a hook in them would never be started.
func brokenSettings(files tree.Tree, clis []adapter.Info) []Failure {
	var failures []Failure
	for _, cli := range clis {
		for _, file := range cli.Hooks.Files {
			complaint := complaintAbout(files, file)
			if complaint != "" {
				found := &problem{kind: symptom.BadSyntax, subject: complaint}
				failures = append(failures, found.failures("", "the hooks in "+file)...)
			}
		}
	}
	return failures
}

// complaintAbout words the first fault in a file of hooks. It is empty if there is none.
func complaintAbout(files tree.Tree, file string) string {
	if err := checkSyntax(file, textThroughLinks(files, file)); err != nil {
		return "the file does not parse: " + strings.TrimPrefix(err.Error(), "hujson: ")
	}
	hooks := decodeLoosely[hookSettings](files, file).Hooks
	for _, event := range slices.Sorted(maps.Keys(hooks)) {
		if slices.ContainsFunc(hooks[event], hasMistypedHook) {
			return "a hook for " + event + ` has a command, but its type is not "command"`
		}
	}
	return ""
}

func checkSyntax(name, text string) (err error) {
	if path.Ext(name) == ".toml" {
		_, err = toml.Decode(text, &struct{}{})
	} else if strings.TrimSpace(text) != "" {
		_, err = hujson.Parse([]byte(text))
	}
	return err
}

func hasMistypedHook(group hookGroup) bool {
	return slices.ContainsFunc(group.Hooks, func(e hookEntry) bool { return e.Command != "" && e.Type != "command" })
}
