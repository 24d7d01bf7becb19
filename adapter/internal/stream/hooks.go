package stream

import "github.com/vaultgate/migrate/internal/text/symptom"

// WhyHookDidNotRun gives the line which shows that a hook that failed could not run.
// It is empty for one that ran, and refused or warned. The exit code is nil if it is not known.
func WhyHookDidNotRun(exitCode *int, stderr string) string {
	cause := symptom.Find(exitCode, stderr)
	if cause == nil || cause.Kind == symptom.MissingSettings {
		return ""
	}
	return cause.Line
}
