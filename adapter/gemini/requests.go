package gemini

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/schemas"
)

// requestsFile is emptied for each turn. It lies where the CLI can write from inside its own sandbox.
const requestsFile = ".cache/requests.json"

// The parts of the CLI on whose behalf a request is made. Other roles are the CLI's own, such as for summaries.
const (
	mainRole     = "main"
	subagentRole = "subagent"
)

// requestVariables have the CLI write its telemetry to a file, and nowhere else, whatever the vault says.
// Nothing else shows who answered each request, or that a filter stopped the answer.
func requestVariables(home string) []string {
	return []string{
		"GEMINI_TELEMETRY_ENABLED=true",
		"GEMINI_TELEMETRY_TARGET=local",
		"GEMINI_TELEMETRY_OUTFILE=" + filepath.Join(home, requestsFile),
		"GEMINI_TELEMETRY_USE_CLI_AUTH=false",
		"GEMINI_TELEMETRY_LOG_PROMPTS=false",
		"GEMINI_TELEMETRY_TRACES_ENABLED=false",
		"OTEL_BLRP_SCHEDULE_DELAY=1", // in milliseconds: a turn that is killed writes nothing more
		"OTEL_LOG_LEVEL=none",        // keeps the library's notices out of the error output
	}
}

// response is a model's answer to one request, as the telemetry has it.
type response struct {
	Event string `json:"event.name"`
	Role  string `json:"role"`
	// Model is the server's own name for it.
	Model string `json:"model"`
	// Reasons has an entry for each piece of the answer.
	Reasons  []string `json:"finish_reasons"`
	Prompt   int      `json:"input_token_count"`
	Cached   int      `json:"cached_content_token_count"`
	Output   int      `json:"output_token_count"`
	Thoughts int      `json:"thoughts_token_count"`
}

// refused reports whether a filter stopped the answer, or the prompt: that is counted, and gets no answer at all.
func (r response) refused() bool {
	promptBlocked := len(r.Reasons) == 0 && r.Prompt > 0
	return promptBlocked || slices.Contains(r.Reasons, "content_filter")
}

// responses are one turn's, oldest first.
type responses []response

// readResponses gives as many as can be read, since the time limit may have cut the file short.
func readResponses(home string) responses {
	data, _ := setup.ReadFile(home, requestsFile) // Without it, the stream and the log must do.
	decoder := jsontext.NewDecoder(bytes.NewReader(data), jsontext.AllowInvalidUTF8(true))
	var found responses
	for {
		text, err := decoder.ReadValue()
		if err != nil {
			return found
		}
		var record struct {
			Attributes response `json:"attributes"`
		}
		err = json.Unmarshal(text, &record)
		if err == nil && record.Attributes.Event == "gemini_cli.api_response" {
			found = append(found, record.Attributes)
		}
	}
}

func (all responses) to(role string) responses {
	return slices.DeleteFunc(slices.Clone(all), func(r response) bool { return r.Role != role })
}

func (all responses) endInRefusal() bool { return len(all) > 0 && all[len(all)-1].refused() }

func (all responses) models() []string {
	var names []string
	for _, r := range all {
		if r.Model != "" && !slices.Contains(names, r.Model) {
			names = append(names, r.Model)
		}
	}
	return names
}

func (all responses) usage() schemas.Usage {
	var sum schemas.Usage
	for _, r := range all {
		if r.Prompt+r.Output+r.Thoughts > 0 {
			sum = sum.Plus(tokens(r.Prompt, r.Cached, r.Output, r.Thoughts))
		}
	}
	return sum
}
