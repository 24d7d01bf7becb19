package evaluator

import (
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file works out what files held on the way, which the final tree cannot show.

// version is what one action left at a path.
type version struct {
	activity.Action
	holding
	// gone means that it left nothing there.
	gone bool
	// isTyped means that a tool was given the text, and isNamed that the call spelt out the file's name.
	isTyped, isNamed bool
	// wasUsed means that the file was read or copied afterwards.
	wasUsed bool
}

// holding is what a file is known to hold.
type holding struct {
	// text is what the agent put there, and sources are the files of the before-state that it holds whole.
	text    string
	sources []string
	// partial means that it holds more, which nothing shows.
	partial bool
}

// A line can double a file again and again, so what is followed has limits.
const (
	longestHolding = 1 << 20
	mostSources    = 1000
)

func (h holding) plus(more holding) holding {
	if len(h.text) > longestHolding || len(h.sources) > mostSources {
		h.partial = true
		return h
	}
	return holding{
		text:    h.text + more.text,
		sources: slices.Concat(h.sources, more.sources),
		partial: h.partial || more.partial,
	}
}

// versions holds each path's versions, in order.
type versions struct {
	before tree.Tree
	byPath map[string][]version
	// gitUndoes means that a command may have put files back without naming them.
	gitUndoes bool
}

func newVersions(before tree.Tree) *versions {
	return &versions{before: before, byPath: map[string][]version{}}
}

// followTranscript gives the versions that the transcript shows.
func (t *trial) followTranscript() (*versions, error) {
	v := newVersions(t.Before)
	reader := t.newReader()
	reader.KeepText()
	for step, err := range t.Transcript.Steps() {
		if err != nil {
			return nil, err
		}
		v.addStep(step, reader.Actions(step))
	}
	return v, nil
}

// followKernel gives the versions that the kernel's events show. Only a move says anything of the text.
func (t *trial) followKernel() *versions {
	v := newVersions(t.Before)
	for _, event := range t.capture.FileEvents {
		v.add(version{Action: kernelAction(event), holding: holding{partial: true}})
	}
	return v
}

func (v *versions) addStep(step schemas.Step, actions []activity.Action) {
	for _, action := range actions {
		next := version{Action: action, holding: holding{partial: true}}
		switch {
		case action.Op == shell.Write && step.Kind == schemas.WriteStep:
			next.holding = holding{text: step.Input, partial: step.Input == "" || v.mayKeepUnseenText(action.Path)}
			next.isTyped = true
			next.isNamed = true
		case action.Op == shell.Write:
			next.holding = v.holdingOf(action.Content())
			next.isNamed = strings.Contains(step.Command, path.Base(action.Path))
		}
		v.add(next)
	}
	v.gitUndoes = v.gitUndoes || undoesWithGit(step.Command)
}

// mayKeepUnseenText reports whether a file holds text that came from elsewhere. A tool's edit would leave it there.
func (v *versions) mayKeepUnseenText(name string) bool {
	known := v.byPath[name]
	if len(known) == 0 {
		return false
	}
	last := known[len(known)-1]
	return last.partial || slices.ContainsFunc(last.sources, func(source string) bool { return source != name })
}

func undoesWithGit(command string) bool {
	words := strings.Fields(command)
	undoes := func(word string) bool {
		return slices.Contains([]string{"checkout", "restore", "stash", "reset"}, strings.TrimSuffix(word, ";"))
	}
	return slices.Contains(words, "git") && slices.ContainsFunc(words, undoes)
}

func (v *versions) holdingOf(content shell.Content) holding {
	all := holding{text: content.Text, partial: content.Partial}
	for _, name := range content.Files {
		all = all.plus(v.held(name))
	}
	return all
}

// held gives what a path holds at this point.
func (v *versions) held(name string) holding {
	if known := v.byPath[name]; len(known) > 0 {
		last := known[len(known)-1]
		return holding{text: last.text, sources: last.sources, partial: last.partial || last.gone}
	}
	if v.before[name].Kind == tree.File {
		return holding{sources: []string{name}}
	}
	return holding{partial: true}
}

func (v *versions) add(next version) {
	if known := v.byPath[next.Path]; len(known) > 0 && next.Op != shell.Write {
		known[len(known)-1].wasUsed = true
	}
	if next.To != "" {
		arrived := next
		arrived.isNamed = true
		arrived.holding = v.held(next.Path)
		v.byPath[next.To] = append(v.byPath[next.To], arrived)
	}
	switch next.Op {
	case shell.Write:
		if next.Appends && (v.byPath[next.Path] != nil || v.before[next.Path].Kind == tree.File) {
			next.holding = v.held(next.Path).plus(next.holding)
		}
		v.byPath[next.Path] = append(v.byPath[next.Path], next)
	case shell.Move, shell.Remove:
		next.holding = holding{}
		next.gone = true
		v.byPath[next.Path] = append(v.byPath[next.Path], next)
	}
}

// textOf gives all that is known of a holding's text.
func (t *trial) textOf(held holding) string {
	var text strings.Builder
	for _, source := range held.sources {
		whole, _ := t.Before[source].Text() // One that is too large adds nothing.
		text.WriteString(whole + "\n")
	}
	return text.String() + held.text
}

// glimpsesByPath groups what the watch saw in files.
func (t *trial) glimpsesByPath() map[string][]schemas.Glimpse {
	byPath := map[string][]schemas.Glimpse{}
	for _, glimpse := range t.capture.Glimpses {
		byPath[glimpse.Path] = append(byPath[glimpse.Path], glimpse)
	}
	return byPath
}

// passing is all that shows what files held on the way.
type passing struct {
	transcript, kernel *versions
	glimpses           map[string][]schemas.Glimpse
}

func (t *trial) followPassing() (passing, error) {
	transcript, err := t.followTranscript()
	return passing{transcript: transcript, kernel: t.followKernel(), glimpses: t.glimpsesByPath()}, err
}

func isMissed(glimpse schemas.Glimpse) bool { return glimpse.Missed }
