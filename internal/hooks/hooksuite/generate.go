package hooksuite

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/schemas"
)

// generateHook works out the files that a source describes for one hook. Their paths start with its name.
func generateHook(name string, source schemas.HookCases) (fixtureFiles, error) {
	casesByFolder := map[string]map[string]schemas.HookCase{
		positive: source.Positive,
		negative: source.Negative,
		edge:     source.Edge,
	}
	for id, steps := range source.Sequence {
		casesByFolder[sequence+"/"+id] = steps
	}
	all := fixtureFiles{}
	for folder, cases := range casesByFolder {
		for id, c := range cases {
			base := path.Join(name, folder, id)
			files, err := generateCase(base, c, source.Defaults)
			if err != nil {
				return nil, err
			}
			maps.Copy(all, files)
			// Write nothing that the runner would refuse.
			if _, err := takeStep(files, base); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// generateCase gives a payload and its sidecars. Their paths are base and an ending.
func generateCase(base string, c schemas.HookCase, defaults map[string]jsontext.Value) (fixtureFiles, error) {
	payload, err := generatePayload(c.Payload, defaults)
	if err != nil {
		return nil, err
	}
	files := fixtureFiles{base + payloadEnding: payload}
	if c.Expected != nil {
		files[base+expectedEnding] = fmt.Appendln(nil, *c.Expected)
	}
	if c.Stdout != nil {
		files[base+stdoutEnding] = fmt.Appendln(nil, strings.TrimSpace(*c.Stdout))
	}
	if c.Advance != "" {
		files[base+advanceEnding] = fmt.Appendln(nil, c.Advance)
	}
	for _, key := range slices.Sorted(maps.Keys(c.Env)) {
		files[base+envEnding] = fmt.Appendf(files[base+envEnding], "%s='%s'\n", key, c.Env[key])
	}
	return files, nil
}

// generatePayload lays an object over the defaults. A string is the payload's exact bytes.
func generatePayload(given jsontext.Value, defaults map[string]jsontext.Value) ([]byte, error) {
	if given.Kind() != '{' {
		return []byte(asText(given)), nil
	}
	merged := map[string]jsontext.Value{}
	maps.Copy(merged, defaults)
	maps.Copy(merged, members(given))
	data, err := json.Marshal(merged, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	return append(data, '\n'), nil
}
