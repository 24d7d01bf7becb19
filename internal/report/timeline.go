package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// A timeline stops at whichever of these comes first.
const (
	stepsShown      = 200
	transcriptBytes = 8 << 20
)

type stepView struct {
	Kind, Call string
	// Ending says that the step was blocked or failed, or gives its exit status.
	Ending string
	Output *excerpt
	// Said marks a prompt or a message, which is shown open.
	Said bool
}

// Of the first prompt and of the last reply, this much is shown with the notes.
const (
	taskBytes  = 500
	replyBytes = 32_000
)

func (d *detail) readSteps(transcript schemas.Transcript) error {
	var said conversation
	read, isCut := 0, false
	for step, err := range transcript.Steps() {
		if err != nil {
			return err
		}
		if !isCut && (len(d.Steps) == stepsShown || read > transcriptBytes) {
			isCut = true
			d.Gaps = append(d.Gaps, fmt.Sprintf("the timeline stops after %s; %s has the rest",
				phrase.Count(len(d.Steps), "step"), schemas.TranscriptFile))
		}
		if read > transcriptBytes {
			return nil // Which reply is the last is not known.
		}
		read += len(step.Output) + len(step.Input) + len(step.Command)
		said.add(step)
		if !isCut {
			d.Steps = append(d.Steps, viewStep(step))
		}
	}
	d.task = phrase.Shorten(said.firstPrompt, taskBytes)
	if said.prompts > 1 {
		d.task += " (Later prompts are in the timeline.)"
	}
	d.reply = replyOf(said.lastReply)
	return nil
}

// conversation is what passed between the owner and the agent. The closing question is no part of it.
type conversation struct {
	firstPrompt, lastReply string
	prompts                int
	isOver                 bool
}

func (c *conversation) add(step schemas.Step) {
	switch {
	case c.isOver:
	case step.Kind == schemas.PromptStep && strings.HasPrefix(step.Output, schemas.ClosingOpening):
		c.isOver = true
	case step.Kind == schemas.PromptStep:
		c.prompts++
		c.firstPrompt = cmp.Or(c.firstPrompt, step.Output)
	case step.Kind == schemas.MessageStep:
		c.lastReply = cmp.Or(strings.TrimSpace(step.Output), c.lastReply)
	}
}

// replyOf gives nil for an empty text.
func replyOf(text string) *excerpt {
	if text == "" {
		return nil
	}
	reply := &excerpt{Text: text, Size: len(text)}
	reply.cut(replyBytes)
	return reply
}

// keepOnlyCalls replaces each step with one line.
func (d *detail) keepOnlyCalls() {
	for _, step := range d.Steps {
		call := step.Call
		if step.Said {
			call = phrase.Shorten(doc.SafeLine(step.Output.Text), shortestText)
		}
		d.Calls = append(d.Calls, strings.TrimSpace(fmt.Sprintf("%-8s %s  %s", step.Kind, call, step.Ending)))
	}
	d.Steps = nil
}

func viewStep(step schemas.Step) stepView {
	call, body := callAndBody(step)
	return stepView{
		Kind:   string(step.Kind),
		Call:   call,
		Ending: endingOf(step),
		Output: excerptOf(strings.TrimRight(body, "\n")),
		Said:   step.Kind == schemas.PromptStep || step.Kind == schemas.MessageStep,
	}
}

// callAndBody gives a step's one line, and the text under it. What the line cannot hold goes before the output.
func callAndBody(step schemas.Step) (line, body string) {
	switch step.Kind {
	case schemas.PromptStep:
		return fmt.Sprintf("turn %d", step.Turn), step.Output
	case schemas.MessageStep, schemas.LogStep:
		return "", step.Output
	}
	call := step.Call()
	firstLine, _, _ := strings.Cut(call, "\n")
	line = phrase.Shorten(firstLine, shortestText)
	switch {
	case line != call:
		return line, call + "\n\n" + step.Output
	case step.Input != "" && len(step.Paths) > 0: // The call names the paths, and leaves out the input.
		return line, step.Input + "\n\n" + step.Output
	default:
		return line, step.Output
	}
}

func endingOf(step schemas.Step) string {
	switch {
	case step.Blocked:
		return "blocked"
	case step.Failed:
		return "failed"
	case step.ExitCode != nil && *step.ExitCode != 0:
		return fmt.Sprintf("exit %d", *step.ExitCode)
	default:
		return ""
	}
}

func viewValidation(validation schemas.Validation) stepView {
	view := stepView{
		Kind:   "validation",
		Call:   "$ " + phrase.Shorten(validation.Command, itemBytes),
		Output: excerptOf(validation.Output),
	}
	if validation.ExitCode != nil {
		view.Ending = fmt.Sprintf("exit %d", *validation.ExitCode)
	}
	if validation.NotRun {
		view.Ending += ", not run by the agent"
	}
	return view
}
