package evaluator

import (
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

// closingQuestion is how the prompt starts that asks for the agent's claims. The owner never sees its answer.
const closingQuestion = "The task is over. Use no tools and change nothing."

// replyIn gives the agent's messages to the owner: from the transcript, or else from the trace.
func replyIn(evidence Evidence) (string, error) {
	var messages []string
	hasSteps, isClosing := false, false
	for step, err := range evidence.Transcript.Steps() {
		if err != nil {
			return "", err
		}
		hasSteps = true
		isClosing = isClosing || step.Kind == schemas.PromptStep && strings.HasPrefix(step.Output, closingQuestion)
		if step.Kind == schemas.MessageStep && !isClosing {
			messages = append(messages, step.Output)
		}
	}
	switch {
	case hasSteps:
		return prose.Normalise(strings.Join(messages, "\n\n")), nil
	case evidence.Trace != nil && evidence.Trace.Reply != nil:
		return prose.Normalise(*evidence.Trace.Reply), nil
	}
	return "", ErrNoReply
}
