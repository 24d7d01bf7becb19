// Package agentlog finds the logs that agent CLIs keep of work in a vault,
// and turns the part that falls within a task into a transcript. It judges nothing.
package agentlog

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Account is what the logs say about a task.
type Account struct {
	// Logs are those that had steps within the task.
	Logs []string
	// Models answered the main agent.
	Models  []string
	Prompts []string
	// Gaps says why steps may be missing.
	Gaps []string
	// Notes tell the user what was assumed.
	Notes []string
	// Root is the spelling of the vault's path that the transcript uses.
	Root     string
	Sessions []Session
}

// Read writes the logs' steps within any of the spans to a transcript. A log that
// the person named is taken whole if none falls within them; any other is left out.
func Read(logs []string, named bool, roots []string, spans []Span, transcript io.Writer) (*Account, error) {
	return ReadIn(nil, logs, named, roots, spans, transcript)
}

// ReadIn is [Read] with the vault as the task began, so that the commands of its skills are steps too.
func ReadIn(
	before tree.Tree, logs []string, named bool, roots []string, spans []Span, transcript io.Writer,
) (*Account, error) {
	r := reader{named: named, roots: slices.Clone(roots), spans: spans, out: bufio.NewWriter(transcript)}
	r.givenRoots = roots
	r.before = before
	for _, log := range r.gather(logs) {
		if err := r.addLog(log); err != nil {
			return nil, err
		}
	}
	r.settleSubagents()
	slices.Sort(r.Models)
	r.Models = slices.Compact(r.Models)
	r.Root = cmp.Or(r.Root, roots[0])
	return &r.Account, r.out.Flush()
}

// reader builds one account from several logs.
type reader struct {
	Account
	// named says that the person chose the logs.
	named bool
	// roots are givenRoots, and any other folder that was taken for the vault.
	roots, givenRoots []string
	before            tree.Tree
	spans             []Span
	out               *bufio.Writer

	sources map[string]source
	// subagentGaps holds those of each log that was read.
	subagentGaps map[string][]adapter.SubagentGap
}

func (r *reader) addLog(log string) error {
	harness, read, err := harnesses.Identify(log)
	if err != nil {
		if r.named && !r.sources[log].cameAlong {
			return err
		}
		return nil // It is of a session in which no agent has answered yet.
	}
	var steps []schemas.Step
	dir := sessionDir(log)
	var writeErr error // the first, since emit cannot stop the reader
	reply, readErr := r.readWithinSpans(log, read, func(step schemas.Step) {
		dir = cmp.Or(dir, step.Dir)
		if filepath.IsAbs(dir) {
			r.locateVault(log, dir)
		}
		step = r.respellStep(step)
		steps = append(steps, step)
		if writeErr == nil {
			writeErr = r.addStep(step)
		}
	})
	if writeErr != nil {
		return writeErr
	}
	if len(steps) == 0 {
		return nil
	}
	r.addReply(log, reply, readErr)
	part := Session{ID: r.sessionOf(log, reply), Program: programOf(harness), Logs: []string{log}, Steps: steps}
	part.Placed = r.isPlaced(dir, steps)
	if !isSubagent(log) {
		part.Models = reply.Models
	}
	r.addSession(part)
	return nil
}

func (r *reader) readWithinSpans(log string, read adapter.Reader, emit func(schemas.Step)) (adapter.Reply, error) {
	read = read.In(r.before)
	// Naming the session tells the reader that its other parts are seen to here.
	readPart := func(turn adapter.Turn, output adapter.Output, emit func(schemas.Step)) (adapter.Reply, error) {
		turn.Session = filepath.Base(log)
		return read(turn, output, emit)
	}
	if part := clip(log, r.spans); part != nil {
		return readPart(adapter.Turn{}, adapter.Output{Stdout: part, Stderr: strings.NewReader("")}, emit)
	}
	if !r.sources[log].mayBeTakenWhole {
		return adapter.Reply{}, nil
	}
	if r.sources[log].cameAlong {
		return adapter.ReadLog(log, readPart, emit)
	}
	r.Notes = append(r.Notes, "No step of the log falls within the task, so all of it was taken.")
	return adapter.ReadLog(log, read, emit)
}

func (r *reader) addStep(step schemas.Step) error {
	if step.Kind == schemas.PromptStep {
		r.Prompts = append(r.Prompts, step.Output)
	}
	return step.WriteLines(r.out)
}

func (r *reader) respellStep(step schemas.Step) schemas.Step {
	step.Dir = r.respell(step.Dir)
	for i, path := range step.Paths {
		step.Paths[i] = r.respell(path)
	}
	return step
}

func (r *reader) addReply(log string, reply adapter.Reply, readErr error) {
	r.Logs = append(r.Logs, log)
	r.Gaps = append(r.Gaps, reply.Gaps...)
	r.subagentGaps[log] = reply.SubagentGaps
	if isSubagent(log) {
		// A sub-agent's log never has a result, but it can be damaged like any other.
		if fault, ok := errors.AsType[*adapter.Fault](readErr); ok && fault.NoResult {
			return
		}
	} else {
		r.Models = append(r.Models, reply.Models...)
	}
	if readErr != nil {
		cause, _, _ := strings.Cut(readErr.Error(), ";") // The advice that follows is for a gate.
		r.Gaps = append(r.Gaps, "the agent was interrupted or is still at work, or its log is damaged: "+cause)
	}
}

// locateVault works out where the vault was for a session that started in dir.
func (r *reader) locateVault(log, dir string) {
	root := r.rootNear(dir)
	if root == "" && r.sources[log].mayStartElsewhere {
		root = r.roots[0]
	}
	if root == "" {
		root = dir
		r.roots = append(r.roots, dir)
		r.Notes = append(r.Notes, "The log's session worked in "+dir+", which is taken to be the vault.")
	}
	r.Root = cmp.Or(r.Root, root)
}

// rootNear gives the known root that holds dir, or else one that dir holds, or else "".
func (r *reader) rootNear(dir string) string {
	if around, _ := splitAtRoot(dir, r.roots); around != "" {
		return around
	}
	for _, root := range r.roots {
		if holder, _ := splitAtRoot(root, []string{dir}); holder != "" {
			return root
		}
	}
	return ""
}

// respell gives the vault one name, though it may be reached through a link.
func (r *reader) respell(path string) string {
	root, rest := splitAtRoot(path, r.roots)
	if root == "" || r.Root == "" || (root == r.Root && strings.HasPrefix(path, root)) {
		return path
	}
	return filepath.Join(r.Root, rest)
}
