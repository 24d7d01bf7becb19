package codex

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
)

// hooksFile lies in a vault, and in the home folder.
const hooksFile = stateFolder + "/hooks.json"

// hookSettings is the form of a hooksFile.
type hookSettings struct {
	Events map[string][]hookGroup `json:"hooks"`
}

type hookGroup struct {
	Matcher  string    `json:"matcher,omitempty"`
	Handlers []handler `json:"hooks"`
}

// handler is what a hook does. Rest keeps its other settings, such as its time limit.
type handler struct {
	Type    string         `json:"type"`
	Command string         `json:"command"`
	Rest    jsontext.Value `json:",embed"`
}

// hook is one handler, with its place in a vault's settings.
type hook struct {
	handler
	file, event, matcher string
	group, index         int
}

// hooksIn lists a vault's hooks in the order in which the CLI loads them.
func hooksIn(files vaultconfig.Files) ([]hook, error) {
	var inJSON hookSettings
	jsonErr := vaultconfig.Load(files, hooksFile, &inJSON)
	inTOML, tomlErr := hooksInConfig(files)
	return slices.Concat(inJSON.list(hooksFile), inTOML.list(vaultConfigFile)), errors.Join(jsonErr, tomlErr)
}

// hooksInConfig goes by way of JSON, so that a handler keeps the settings that we do not know.
func hooksInConfig(files vaultconfig.Files) (hookSettings, error) {
	data, err := files(vaultConfigFile)
	if errors.Is(err, fs.ErrNotExist) {
		return hookSettings{}, nil
	}
	if err != nil {
		return hookSettings{}, err
	}
	var untyped struct {
		Events map[string]any `toml:"hooks" json:"hooks"`
	}
	if _, err := toml.Decode(string(data), &untyped); err != nil {
		return hookSettings{}, err
	}
	delete(untyped.Events, "state") // It is no event.
	data, err = json.Marshal(untyped)
	if err != nil {
		return hookSettings{}, err
	}
	var settings hookSettings
	err = stream.Decode(data, &settings)
	return settings, err
}

func (s hookSettings) list(file string) []hook {
	var hooks []hook
	for _, event := range slices.Sorted(maps.Keys(s.Events)) {
		for g, group := range s.Events[event] {
			for i, each := range group.Handlers {
				hooks = append(hooks, hook{handler: each, file: file, event: event, matcher: group.Matcher, group: g, index: i})
			}
		}
	}
	return hooks
}

var wordBreak = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([a-z])([A-Z])`) })

// key is the CLI's name for the hook, in a vault that lies at work.
func (h hook) key(work string) string {
	event := strings.ToLower(wordBreak().ReplaceAllString(h.event, "${1}_${2}"))
	return fmt.Sprintf("%s:%s:%d:%d", filepath.Join(work, h.file), event, h.group, h.index)
}

// replaceHooks gives the setting that switches some of the vault's hooks off, and puts others in the home folder.
// The CLI has no setting that switches off the vault's and leaves ours on.
func replaceHooks(turn adapter.Turn, off, ours []hook) (string, error) {
	settings := hookSettings{Events: map[string][]hookGroup{}}
	for _, each := range ours {
		group := hookGroup{Matcher: each.matcher, Handlers: []handler{each.handler}}
		settings.Events[each.event] = append(settings.Events[each.event], group)
	}
	data, err := json.Marshal(settings)
	if err != nil {
		return "", err
	}
	err = setup.WriteFiles(turn.Home, map[string]string{hooksFile: string(data)})
	if err != nil {
		return "", err
	}
	state := table{}
	for _, each := range off {
		state[each.key(turn.Work)] = "{enabled=false}"
		// The CLI may know the vault by its real path, and on macOS the temporary folder lies behind a link.
		if work, err := filepath.EvalSymlinks(turn.Work); err == nil {
			state[each.key(work)] = "{enabled=false}"
		}
	}
	return "hooks.state=" + state.String(), nil
}
