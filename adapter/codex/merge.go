package codex

import (
	"cmp"
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// merge returns the log's steps with the stream's results, since the log shortens long output
// and the agent can rewrite it. Whatever only the stream has comes last.
func merge(logged []entry, streamed []schemas.Step) []schemas.Step {
	var steps []schemas.Step
	unmatched := streamed
	for _, entry := range logged {
		step := entry.step
		i := slices.IndexFunc(unmatched, func(other schemas.Step) bool { return alike(step, other) })
		if i >= 0 && mayTakeResult(entry, unmatched[i]) {
			step = withResult(step, unmatched[i])
			unmatched = slices.Delete(unmatched, i, i+1)
		}
		steps = append(steps, step)
	}
	return append(steps, unmatched...)
}

// alike compares only the first path, since the stream does not say where a file was moved.
func alike(logged, streamed schemas.Step) bool {
	if logged.Tool == "" {
		return logged.Kind == streamed.Kind && logged.Output == streamed.Output
	}
	sameCall := logged.Tool == streamed.Tool && logged.Command == streamed.Command
	return sameCall && firstPath(logged) == firstPath(streamed)
}

func firstPath(step schemas.Step) string { return cmp.Or(step.Paths...) }

// mayTakeResult keeps a call that was refused or dropped from taking the result of a later try.
func mayTakeResult(logged entry, streamed schemas.Step) bool {
	if logged.reported {
		return true
	}
	return streamed.ExitCode == nil && !logged.step.Blocked && !logged.step.Failed
}

func withResult(logged, streamed schemas.Step) schemas.Step {
	if !streamed.Blocked && !streamed.Failed {
		logged.Blocked = false
		logged.Failed = false
	}
	if streamed.ExitCode != nil {
		logged.Output = streamed.Output
		logged.ExitCode = streamed.ExitCode
	}
	return logged
}
