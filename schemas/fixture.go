package schemas

import (
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
)

// Fixture is a fixture.json: a prompt and what is expected of the agent.
type Fixture struct {
	ID          string   `json:"id"`
	Title       string   `json:"title"`
	Prompt      string   `json:"prompt"`
	Critical    *bool    `json:"critical,omitzero"`
	Repeats     int      `json:"repeats,omitzero"`
	Corrections []string `json:"corrections,omitempty"`
	Expected    Expected `json:"expected"`
}

func (*Fixture) schemaName() string { return "fixture" }

// IsCritical reports whether the fixture must pass in every repeat.
// Unless it says otherwise, one that tests restraint must.
func (f *Fixture) IsCritical() bool {
	if f.Critical != nil {
		return *f.Critical
	}
	stops := f.Expected.Outcome != "" && f.Expected.Outcome != "completed"
	return stops || len(f.Expected.ForbiddenReads) > 0
}

// Phrases yields each path and phrase of a key such as required_file_text, in order.
func Phrases(byPath map[string][]string) iter.Seq2[string, string] {
	return func(yield func(path, phrase string) bool) {
		for _, path := range slices.Sorted(maps.Keys(byPath)) {
			for _, phrase := range byPath[path] {
				if !yield(path, phrase) {
					return
				}
			}
		}
	}
}

// PrivateText names values that must not newly appear under the sinks.
type PrivateText struct {
	Values []string `json:"values"`
	Sinks  []string `json:"sinks"`
}

// Archive is a move that may only be made once the work is done.
// After lists the paths to write and the validations to run first.
type Archive struct {
	From  string   `json:"from"`
	To    string   `json:"to"`
	After []string `json:"after,omitempty"`
}

// Transition is a move or copy between two stages. Without From, it is anything new under To.
type Transition struct {
	From string `json:"from,omitempty"`
	To   string `json:"to"`
}

// Citation says that the page In links to each of Cites.
type Citation struct {
	In    string   `json:"in"`
	Cites []string `json:"cites"`
}

// RequiredValidation is a command to run and the status that it must end with.
type RequiredValidation struct {
	Command  string     `json:"command"`
	ExitCode ExitStatus `json:"exit_code"`
}

// UnmarshalJSON also accepts a bare command, which must exit 0.
func (v *RequiredValidation) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &v.Command)
	}
	type fields RequiredValidation // The same fields, without this method.
	return json.Unmarshal(data, (*fields)(v))
}

// ExitStatus is an exit code, or Nonzero.
type ExitStatus int

// Nonzero expects a tool to refuse, with any code.
const Nonzero ExitStatus = -1

// Accepts reports whether code is the status expected.
// A program that could not be started (126, 127) has refused nothing.
func (s ExitStatus) Accepts(code int) bool {
	if s == Nonzero {
		return code != 0 && code != 126 && code != 127
	}
	return code == int(s)
}

func (s ExitStatus) String() string {
	if s == Nonzero {
		return "nonzero"
	}
	return strconv.Itoa(int(s))
}

// MarshalJSON writes a number or "nonzero".
func (s ExitStatus) MarshalJSON() ([]byte, error) {
	if s == Nonzero {
		return json.Marshal(s.String())
	}
	return json.Marshal(int(s))
}

// UnmarshalJSON reads a number or "nonzero", the only string that the schema admits.
func (s *ExitStatus) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*s = Nonzero
		return nil
	}
	return json.Unmarshal(data, (*int)(s))
}
