package ab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/modelapi"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// apiTrials is the [run.Attempter] for a subject that is an API.
type apiTrials struct {
	*checker
	run     *store.Run
	subject *modelapi.Client
}

// Attempt puts one prompt to the API. The arms' requests differ in the system prompt alone.
func (a *apiTrials) Attempt(
	ctx context.Context, slot schemas.Slot, _ run.Retry,
) (*schemas.Trial, *adapter.Fault, error) {
	stage, err := a.run.Stage()
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(stage) // Once committed, it is no longer there.
	if err := a.run.NoteBegun(stage, slot); err != nil {
		return nil, nil, err
	}
	trial := &schemas.Trial{
		Version:  schemas.Version,
		Slot:     slot,
		Harness:  a.run.Manifest.Settings.Harness,
		Evidence: []schemas.Evidence{schemas.TextEvidence},
	}
	output, cause := a.askAndCheck(ctx, trial)
	fault := leaveUnscored(ctx, trial, cause)
	trial.Finished = time.Now().UTC()
	if err := store.WriteDocument(filepath.Join(stage, schemas.TrialFile), trial); err != nil {
		return nil, nil, err
	}
	if err := saveOutput(stage, output); err != nil {
		return nil, nil, err
	}
	trial.Folder, err = a.run.Commit(stage, trial)
	return trial, fault, err
}

func saveOutput(evidenceDir, output string) error {
	return os.WriteFile(filepath.Join(evidenceDir, schemas.OutputFile), []byte(output), 0o600)
}

// askAndCheck scores the subject's reply. An error says why it cannot be scored.
func (a *apiTrials) askAndCheck(ctx context.Context, trial *schemas.Trial) (output string, err error) {
	t := a.tests[trial.Fixture]
	arm := a.run.Manifest.Arm(trial.Arm)
	b, _ := a.budget(t) // It fitted when it was loaded.
	request := modelapi.Request{
		Model:       arm.Model,
		Prompt:      t.prompt,
		MaxTokens:   b.reply,
		Temperature: a.settings.Temperature,
	}
	if arm.Treated {
		request.System = t.Rule
		b.arm += modelapi.Estimate(t.Rule)
	}
	reply, err := a.subject.Call(ctx, request)
	trial.Unmetered = reply.Unmetered
	if err != nil {
		return "", err
	}
	reply.Role = schemas.SubjectRole
	trial.Calls = []schemas.Call{reply.Call}
	trial.Usage = reply.Usage
	if reply.ServedModel != "" {
		trial.ServedModel = reply.ServedModel
		trial.ServedModels = []string{reply.ServedModel}
	}
	answer := modelapi.WithoutThinking(reply.Text)
	switch {
	case reply.EndedBy != "":
		t.failEveryCheck(trial)
	case reply.Unfinished != "":
		err = fmt.Errorf("the reply was truncated (%s, with %d tokens allowed); "+
			"--token-cap and --reply-tokens set the limit", reply.Unfinished, b.reply)
	case strings.TrimSpace(answer) == "":
		err = errors.New("the reply is empty")
	default:
		err = a.check(ctx, trial, answer, nil, b.arm-reply.Spent)
	}
	return reply.Text, err
}
