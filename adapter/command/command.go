// Package command runs any agent that a line of shell can start. It sees the
// agent's output but not its tool calls.
package command

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Name is the value of --harness that selects this harness.
const Name = "command"

const (
	// pieceSize is roughly how much output goes into one step.
	pieceSize = 256 << 10
	// notFound is a shell's status for a command that does not exist.
	notFound = 127
)

// endpoints reach the command only through --env, or from an arm that has an endpoint of its own.
var endpoints = []string{
	"ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "OPENAI_API_BASE", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_API_BASE",
}

type harness struct{ text string }

// New returns a harness that runs text through sh -c.
func New(text string) adapter.Harness { return harness{text} }

func (harness) Info() adapter.Info {
	return adapter.Info{
		Name:        Name,
		Program:     "sh",
		Install:     "run migrate on Linux, macOS or WSL",
		Endpoints:   endpoints,
		OwnEndpoint: adapter.OwnEndpoint{Variables: endpoints},
		Cost:        true,
		SetsDate:    true,
	}
}

// Servers finds none, since it is not known which settings the command reads.
func (harness) Servers(tree.Tree) ([]adapter.Server, error) { return nil, nil }

func resultPath(turn adapter.Turn) string { return filepath.Join(turn.Home, "result.json") }

func (h harness) Launch(turn adapter.Turn) (adapter.Launch, error) {
	// The claims of the turn before must not pass for this one's.
	if err := os.RemoveAll(resultPath(turn)); err != nil {
		return adapter.Launch{}, err
	}
	env := []string{
		"MIGRATE_MODEL=" + turn.Model,
		"MIGRATE_REPEAT=" + strconv.Itoa(turn.Repeat),
		"MIGRATE_TURN=" + strconv.Itoa(turn.Number),
		"MIGRATE_RESULT=" + resultPath(turn),
	}
	if turn.Effort != "" {
		env = append(env, "MIGRATE_EFFORT="+turn.Effort)
	}
	if turn.Date != "" {
		env = append(env, "MIGRATE_DATE="+turn.Date)
	}
	return adapter.Launch{Args: []string{"-c", h.text}, Stdin: turn.Prompt, Env: env}, nil
}

func (harness) Read(turn adapter.Turn, output adapter.Output, emit func(schemas.Step)) (adapter.Reply, error) {
	_, stdoutErr := emitPieces(output.Stdout, schemas.MessageStep, emit)
	complaint, stderrErr := emitPieces(output.Stderr, schemas.LogStep, emit)
	claims, claimsErr := readClaims(resultPath(turn))
	reply := adapter.Reply{Claims: claims, Models: claims.Served(), Usage: claims.Usage}
	switch {
	case output.TimedOut: // It may have been stopped halfway through its claims, so those may be broken.
		return reply, errors.Join(stdoutErr, stderrErr)
	case output.ExitCode != 0:
		return reply, exitFault(output.ExitCode, complaint)
	}
	return reply, errors.Join(stdoutErr, stderrErr, claimsErr)
}

func exitFault(status int, complaint string) *adapter.Fault {
	message := fmt.Sprintf("the command exited with status %d", status)
	if complaint != "" {
		message += ": " + complaint
	}
	if status == notFound {
		message += "; --command starts in the work copy, so name a script by its absolute path, " +
			"and start afresh with another --out"
	}
	return &adapter.Fault{Kind: adapter.Transient, Message: message}
}

// emitPieces passes on a stream of any length, and returns its last line.
func emitPieces(stream io.Reader, kind schemas.StepKind, emit func(schemas.Step)) (lastLine string, err error) {
	pieces := bufio.NewScanner(stream)
	pieces.Buffer(nil, 2*pieceSize)
	pieces.Split(scanPiece)
	for pieces.Scan() {
		emit(schemas.Step{Kind: kind, Output: pieces.Text()})
		text := bytes.TrimSpace(pieces.Bytes())
		lastLine = string(text[bytes.LastIndexByte(text, '\n')+1:])
	}
	return lastLine, pieces.Err()
}

// scanPiece is a [bufio.SplitFunc] that waits for pieceSize bytes, and cuts between words where it can.
func scanPiece(data []byte, atEOF bool) (advance int, piece []byte, err error) {
	if len(data) == 0 || !atEOF && len(data) < pieceSize {
		return 0, nil, nil
	}
	lastSpace := bytes.LastIndexAny(data, " \n")
	if lastSpace >= 0 && !atEOF {
		data = data[:lastSpace+1]
	}
	return len(data), data, nil
}

// readClaims never returns nil: an agent that wrote nothing claims nothing, and is not asked again.
func readClaims(path string) (*schemas.Trace, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &schemas.Trace{}, nil
	}
	if err != nil || !info.Mode().IsRegular() {
		return &schemas.Trace{}, errors.New("$MIGRATE_RESULT is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return &schemas.Trace{}, err
	}
	defer file.Close()
	var claims schemas.Trace
	if err := schemas.Read("$MIGRATE_RESULT", file, &claims); err != nil {
		return &schemas.Trace{}, err
	}
	return &claims, nil
}
