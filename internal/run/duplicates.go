package run

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/schemas"
)

// refuseDuplicate keeps one captured trial from filling two slots.
func refuseDuplicate(trial *schemas.Trial, stored []*schemas.Trial, log string) error {
	for _, other := range stored {
		if !isScored(other) || !isSameCapture(trial, other) {
			continue
		}
		if log != "" {
			return fmt.Errorf("%s is already in the run, as %s; a trial never stands in for another", log, other.Folder)
		}
		return fmt.Errorf("this trace and result are already in the run, as %s; "+
			"a trial never stands in for another.\n"+
			"If the task was really done again, give its own log, or its own elapsed_seconds in the trace", other.Folder)
	}
	return nil
}

func isSameCapture(trial, other *schemas.Trial) bool {
	sameLog := trial.LogHash != "" && trial.LogHash == other.LogHash
	return sameLog || trial.CaptureHash == other.CaptureHash
}

// hashCapture identifies what was captured, however its file was saved since.
// A log shows a conversation. A trace alone is known by all that it says, with the result.
func hashCapture(trial *adapter.Trial, captured adapter.Captured) (string, error) {
	if captured.Log == "" {
		return hashOf([]string{trial.Fixture.ID, captured.ClaimsJSON, trial.Trace.ResultRef}), nil
	}
	parts := append([]string{trial.Session()}, trial.Trace.ServedModels...)
	for step, err := range trial.Transcript().Steps() {
		if err != nil {
			return "", err
		}
		switch {
		case trial.Session() == "": // Only its times and outputs can tell it from another that did the same.
			parts = append(parts, step.Call(), step.Output, step.Start.String())
		case step.Kind == schemas.MessageStep:
			parts = append(parts, step.Output)
		case step.Kind != schemas.PromptStep && step.Kind != schemas.LogStep:
			// A CLI's stream lacks those two kinds, and its log has them.
			parts = append(parts, step.Call())
		}
	}
	return hashOf(parts), nil
}

// hashFile is empty for no file.
func hashFile(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}
