package schemas

import (
	"strconv"

	"github.com/go-json-experiment/json"
)

// RequiredValidation is a command to run and the status that it must end with.
type RequiredValidation struct {
	Command  string     `json:"command"`
	ExitCode ExitStatus `json:"exit_code"`
	// Output is a phrase that it must print.
	Output string `json:"output,omitempty"`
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
