package harnesses

import (
	"errors"
	"fmt"
	"os"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/atif"
	"github.com/vaultgate/migrate/schemas"
)

// Identify finds what wrote a log. The name is empty for an ATIF trajectory, which any harness can write.
func Identify(log string) (name string, read adapter.Reader, err error) {
	if info, err := os.Stat(log); err != nil || !info.Mode().IsRegular() {
		return "", nil, fmt.Errorf("%s: no such file; --log names the agent's stream, log or trajectory", log)
	}
	if harness := findWriter(log); harness != nil {
		return harness.Info().Name, harness.Read, nil
	}
	_, err = adapter.ReadLog(log, atif.Read, func(schemas.Step) {})
	if errors.Is(err, atif.ErrOtherFormat) {
		return "", nil, fmt.Errorf("%s: no step of an agent's was found; "+
			"if it ends in an API error, do the task again. "+
			"--log takes the JSON stream or on-disk log of a CLI, or an ATIF v1 trajectory, "+
			"and --observed takes a trace", log)
	}
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", log, err)
	}
	return "", atif.Read, nil
}

// findWriter gives the CLI that wrote a log, or nil.
// A log that ends in a failure is an error to every reader, but only its own finds the agent's steps in it.
func findWriter(log string) adapter.Harness {
	var likeliest adapter.Harness
	mostSteps := 0
	for _, harness := range CLIs() {
		steps := 0
		_, err := adapter.ReadLog(log, harness.Read, func(step schemas.Step) {
			if step.Kind != schemas.LogStep && step.Kind != schemas.PromptStep {
				steps++
			}
		})
		if err == nil {
			return harness
		}
		if steps > mostSteps {
			likeliest = harness
			mostSteps = steps
		}
	}
	return likeliest
}
