package harnesses_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/adapter/modelapi"
)

func TestEachCLIDescribesItself(t *testing.T) {
	for _, info := range harnesses.Infos() {
		required := map[string]string{
			"Name":                info.Name,
			"Program":             info.Program,
			"Install":             info.Install,
			"Tested":              info.Tested,
			"Oldest":              info.Oldest,
			"Contract":            info.Contract,
			"Credentials":         strings.Join(info.Credentials, ""),
			"Endpoints":           strings.Join(info.Endpoints, ""),
			"Vault.Skills":        strings.Join(info.Vault.Skills, ""),
			"Vault.Guards":        strings.Join(info.Vault.Guards, ""),
			"Login.Variable":      info.Login.Variable,
			"Login.Path":          info.Login.Path,
			"DefaultModel.File":   info.DefaultModel.File,
			"DefaultModel.Format": info.DefaultModel.Format,
		}
		if info.Logs != (adapter.Logs{}) {
			required["Logs.State"] = info.Logs.State
			required["Logs.Folder"] = info.Logs.Folder
		}
		for field, value := range required {
			if value == "" {
				t.Errorf("%s does not give its %s", info.Name, field)
			}
		}
		if info.Logs.State != "" && !slices.Contains(info.StateFolders, info.Logs.State) {
			t.Errorf("%s keeps logs in %s, which is none of its StateFolders", info.Name, info.Logs.State)
		}
		if line := info.DefaultModel.Line("m"); !strings.Contains(line, `"m"`) || strings.Contains(line, "%") {
			t.Errorf("%s sets its default model with %s", info.Name, line)
		}
		if !slices.Contains([]string{"", modelapi.Anthropic, modelapi.OpenAI}, info.VendorAPI) {
			t.Errorf("%s names the API %q, which there is no client for", info.Name, info.VendorAPI)
		}
	}
}

func TestNamesDiffer(t *testing.T) {
	names := slices.Sorted(slices.Values(harnesses.Names()))
	if len(slices.Compact(slices.Clone(names))) != len(names) {
		t.Errorf("a name is used twice in %q", names)
	}
}
