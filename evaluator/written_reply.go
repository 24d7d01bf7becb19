package evaluator

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

// replyIn gives the agent's messages to the owner: from the transcript, or else from the trace.
func replyIn(evidence Evidence) (string, error) {
	var messages []schemas.Step
	hasSteps := false
	for step, err := range evidence.Transcript.Steps() {
		if err != nil {
			return "", err
		}
		hasSteps = true
		if step.Kind == schemas.PromptStep && strings.HasPrefix(step.Output, schemas.ClosingOpening) {
			break
		}
		if step.Kind == schemas.MessageStep {
			messages = append(messages, step)
		} else if ranSubagent(step) {
			messages = slices.DeleteFunc(messages, func(said schemas.Step) bool { return said.Start.After(step.Start) })
		}
	}
	if !hasSteps {
		if evidence.Trace == nil || evidence.Trace.Reply == nil {
			return "", ErrNoReply
		}
		return prose.Normalise(*evidence.Trace.Reply), nil
	}
	var reply strings.Builder
	for _, message := range messages {
		reply.WriteString(message.Output + "\n\n")
	}
	return prose.Normalise(reply.String()), nil
}

// ranSubagent reports whether a step is a call that the agent waited for. It is recorded when it ends, so what was
// said since it started was said by the sub-agent.
func ranSubagent(step schemas.Step) bool {
	isDelegation := strings.EqualFold(step.Tool, "Task") || strings.EqualFold(step.Tool, "Agent")
	return isDelegation && !step.Start.IsZero() && !step.End.IsZero()
}
