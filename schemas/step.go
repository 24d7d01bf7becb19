package schemas

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/text/textfile"
)

// StepKind says what a step of a transcript is.
type StepKind string

// The kinds of step.
const (
	PromptStep  StepKind = "prompt"  // what we sent, in Output
	MessageStep StepKind = "message" // what the agent said, in Output
	LogStep     StepKind = "log"     // other output, such as stderr
	ReadStep    StepKind = "read"    // a tool read Paths
	SearchStep  StepKind = "search"  // a tool searched the content under Paths
	ListStep    StepKind = "list"    // a tool listed names only
	WriteStep   StepKind = "write"   // a tool wrote Paths
	RemoveStep  StepKind = "remove"  // a tool removed Paths
	MoveStep    StepKind = "move"    // a tool moved Paths[0] to Paths[1]
	CommandStep StepKind = "command" // a shell ran Command
	ToolStep    StepKind = "tool"    // a tool whose effect is not known
)

// Step is one line of a transcript, the same for every harness.
type Step struct {
	Turn int      `json:"turn"`
	Kind StepKind `json:"kind"`
	// Tool is the harness's own name for the tool.
	Tool string `json:"tool,omitempty"`
	// Paths are as the agent gave them: absolute, or relative to Dir.
	Paths []string `json:"paths,omitempty"`
	// Glob narrows a search.
	Glob    string `json:"glob,omitempty"`
	Command string `json:"command,omitempty"`
	// Dir is where the step started. Empty means wherever the turn's last command left the shell.
	Dir string `json:"dir,omitempty"`
	// Input is the rest of the call, such as a search pattern or an unknown tool's arguments.
	Input    string `json:"input,omitempty"`
	Output   string `json:"output,omitempty"`
	ExitCode *int   `json:"exit_code,omitzero"`
	// Failed means that a tool other than the shell did not do what was asked.
	Failed bool `json:"failed,omitzero"`
	// Blocked means that a guard refused the call before it ran.
	Blocked bool      `json:"blocked,omitzero"`
	Start   time.Time `json:"start,omitzero"`
	End     time.Time `json:"end,omitzero"`
	// Shell names the shell that ran Command, such as "zsh". It is empty where that is not known.
	Shell string `json:"shell,omitempty"`
	// Edit is nil unless the log shows how a tool changed the file. It is not stored.
	Edit *Edit `json:"-"`
}

func (*Step) schemaName() string { return "step" }

// Call describes a tool call briefly, without its output.
func (s *Step) Call() string {
	if s.Kind == CommandStep {
		return "$ " + s.Command
	}
	tool := cmp.Or(s.Tool, string(s.Kind))
	arguments := cmp.Or(strings.Join(s.Paths, " "), s.Input)
	return tool + " " + arguments
}

// WriteLine adds the step to a transcript.
func (s *Step) WriteLine(w io.Writer) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true)), s)
}

// LongestCommand is the most bytes of a command that a transcript keeps.
const LongestCommand = 4 << 20

// longestText is the most bytes of input or output that one step holds.
const longestText = 1 << 20

// WriteLines is WriteLine for a step of any size.
// A long output continues in further steps, so that it can be read back.
func (s Step) WriteLines(w io.Writer) error {
	s.Input = s.Input[:min(len(s.Input), longestText)]
	s.Command = s.Command[:min(len(s.Command), LongestCommand)]
	continuation := LogStep
	if s.Kind == MessageStep {
		continuation = MessageStep
	}
	for len(s.Output) > longestText {
		// Cut between two words, if there are two.
		cut := strings.LastIndexAny(s.Output[:longestText], " \n") + 1
		if cut == 0 {
			cut = longestText
		}
		rest := Step{Turn: s.Turn, Kind: continuation, Output: s.Output[cut:]}
		s.Output = s.Output[:cut]
		if err := s.WriteLine(w); err != nil {
			return err
		}
		s = rest
	}
	return s.WriteLine(w)
}

// Transcript is the path of a file of steps, one a line. The empty path has no steps.
type Transcript string

// Steps reads the transcript a line at a time, so its size does not matter. An error ends the sequence.
func (t Transcript) Steps() iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		if t == "" {
			return
		}
		file, err := textfile.Open(string(t))
		if err != nil {
			yield(Step{}, err)
			return
		}
		defer file.Close()
		lines := bufio.NewScanner(file)
		lines.Buffer(nil, maxDocumentMiB<<20)
		for number := 1; lines.Scan(); number++ {
			line := source{
				name:      fmt.Sprintf("%s:%d", t, number),
				data:      bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")),
				isOneLine: true,
			}
			if len(bytes.TrimSpace(line.data)) == 0 {
				continue
			}
			var step Step
			err := line.decode(&step)
			if !yield(step, err) || err != nil {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(Step{}, fmt.Errorf("%s: %w", t, err))
		}
	}
}

// ClosingOpening starts the prompt that asks for the agent's claims. The owner never sees the answer to it.
const ClosingOpening = "The task is over. Use no tools and change nothing."
