package harnesses

import (
	"errors"
	"fmt"
	"os"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/atif"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// Identify finds what wrote a log. The name is empty for an ATIF trajectory, which any harness can write.
func Identify(log string) (name string, read adapter.Reader, err error) {
	if info, err := os.Stat(log); err != nil || !info.Mode().IsRegular() {
		return "", nil, fmt.Errorf("%s: no such file; --log names the agent's stream, log or trajectory", log)
	}
	likeliest := findWriter(log)
	if likeliest.isUsable() {
		return likeliest.harness.Info().Name, likeliest.harness.Read, nil
	}
	_, err = adapter.ReadLog(log, atif.Read, func(schemas.Step) {})
	if errors.Is(err, atif.ErrOtherFormat) {
		return "", nil, fmt.Errorf("%s: no step of an agent's was found: %s", log, likeliest.whyEmpty(log))
	}
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", log, err)
	}
	return "", atif.Read, nil
}

// attempt is what one CLI's reader made of a log.
type attempt struct {
	harness adapter.Harness
	reply   adapter.Reply
	// steps counts the agent's.
	steps int
	err   error
}

func (a attempt) isUsable() bool { return a.harness != nil && (a.err == nil || a.steps > 0) }

// findWriter gives the attempt of the CLI that wrote a log, which is empty if there is none.
// A log that ends in a failure is an error to every reader, but only its own finds steps or a session in it.
func findWriter(log string) attempt {
	var likeliest attempt
	for _, harness := range CLIs() {
		a := attempt{harness: harness}
		a.reply, a.err = adapter.ReadLog(log, harness.Read, func(step schemas.Step) {
			if step.Kind != schemas.LogStep && step.Kind != schemas.PromptStep {
				a.steps++
			}
		})
		if a.err == nil {
			return a
		}
		if a.steps > likeliest.steps || likeliest.harness == nil && a.reply.Session != "" {
			likeliest = a
		}
	}
	return likeliest
}

// whyEmpty says why a file gave no step, and what to try.
func (a attempt) whyEmpty(log string) string {
	const whatFits = "; --log takes the JSON stream or on-disk log of a CLI, or an ATIF v1 trajectory, " +
		"and --observed takes a trace"
	if a.harness == nil {
		return describeContent(log) + whatFits
	}
	fault, isFault := errors.AsType[*adapter.Fault](a.err)
	switch {
	case isFault && !fault.NoResult:
		return fault.Message
	case len(a.reply.Gaps) > 0:
		return a.reply.Gaps[0] + whatFits
	}
	return "the session ends before the agent answered; import a later copy of its log, or do the task again"
}

// describeContent is for a file in which no CLI's reader found a session.
func describeContent(log string) string {
	var rows int
	countRows := func(turn adapter.Turn, output adapter.Output, emit func(schemas.Step)) (adapter.Reply, error) {
		reading := stream.NewReading(turn, emit)
		reading.Events(output, func(string, []byte) error {
			rows++
			return nil
		})
		return reading.Reply, nil
	}
	reply, err := adapter.ReadLog(log, countRows, func(schemas.Step) {})
	switch {
	case err != nil:
		return err.Error()
	case rows > 0:
		return "its JSON is no stream or log of a CLI that migrate knows"
	case len(reply.Gaps) > 0:
		return reply.Gaps[0]
	case reply.UnknownEvents == 0:
		return "it is empty"
	}
	return "it holds no JSON object"
}
