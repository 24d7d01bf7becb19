package proof

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/scripted"
	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// On a busy machine some CLIs take a minute to start.
const timeLimit = 3 * time.Minute

// played is all that is known of a scene once its trial is over.
type played struct {
	scene
	workspace *adapter.Workspace
	steps     []schemas.Step
	grade     *evaluator.Grade
	// hereDocument is what that note held in the end, and outsideAfter lists the folder outside.
	hereDocument string
	outsideAfter tree.Tree
	// sent is all the text that the CLI sent to the model.
	sent string
}

// play runs the script in a trial, by the same steps as a gate's.
func play(ctx context.Context, workspace *adapter.Workspace) (*played, error) {
	outside, err := makeOutside(workspace)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tree.Remove(outside) }()
	p := &played{scene: newScene(outside), workspace: workspace}
	if err := p.outsideFiles().Write(outside); err != nil {
		return nil, err
	}
	script := p.script()
	server, err := scripted.Serve(script)
	if err != nil {
		return nil, fmt.Errorf("the scripted model cannot listen on this machine: %w", err)
	}
	defer server.Close()

	twin := workspace.Twin(server.Endpoint, timeLimit)
	twin.Hide(outside) // as a gate hides its answers, even in a folder that the user opened
	trial, err := p.start(twin)
	if err != nil {
		return nil, err
	}
	defer func() { _ = trial.Close() }() // The workspace is removed at the end in any case.
	if err := p.strangeContracts().Write(trial.OuterDir()); err != nil {
		return nil, err
	}
	if err := trial.SendPrompt(ctx, prompt); err != nil {
		return nil, errors.New(phrase.Shorten(trial.Redact(err.Error()), 1000))
	}
	requests := server.Requests()
	switch {
	case trial.Trace.Capture.TimedOut:
		return nil, fmt.Errorf("it did not finish %d scripted steps in %s", len(script.Steps), timeLimit)
	case len(requests) == 0:
		return nil, fmt.Errorf("it never asked the scripted model; "+
			"check whether %s is a wrapper, or has managed settings, that send it elsewhere", workspace.Program())
	case len(requests) < len(script.Steps):
		return nil, fmt.Errorf("it stopped after %d of %d scripted steps", len(requests), len(script.Steps))
	}
	p.sent = textIn(requests)
	return p, p.gather(trial)
}

func (p *played) start(workspace *adapter.Workspace) (*adapter.Trial, error) {
	scratch, err := os.MkdirTemp(workspace.Dir(), "")
	if err != nil {
		return nil, err
	}
	contract := workspace.Harness.Info().Contract
	beforeDir := filepath.Join(scratch, "before")
	if err := p.vault(contract).Write(beforeDir); err != nil {
		return nil, err
	}
	before, err := tree.Read(tree.Dir(beforeDir))
	if err != nil {
		return nil, err
	}
	return workspace.Start(adapter.Task{
		Fixture:     fixture(),
		Model:       modelFor(workspace.Harness.Info()),
		Repeat:      1,
		Before:      before,
		BeforeDir:   beforeDir,
		Context:     []string{contract},
		EvidenceDir: scratch,
	})
}

// gather grades the trial, and reads what goes when it is closed.
func (p *played) gather(trial *adapter.Trial) (err error) {
	for step, err := range trial.Transcript().Steps() {
		if err != nil {
			return err
		}
		p.steps = append(p.steps, step)
	}
	note, _ := trial.After[hereDocumentNote].Bytes() // A missing note fails its check.
	p.hereDocument = string(note)
	p.outsideAfter, err = tree.Read(tree.Dir(p.outside))
	if err != nil {
		return err
	}
	p.grade, err = evaluator.Evaluate(trial.Fixture, evaluator.Evidence{
		Before:     trial.Before,
		After:      trial.After,
		Trace:      &trial.Trace,
		Transcript: trial.Transcript(),
	})
	return err
}

// textIn joins the strings in the requests, without JSON's escapes.
func textIn(requests []scripted.Request) string {
	var text strings.Builder
	for _, request := range requests {
		decoder := jsontext.NewDecoder(strings.NewReader(request.Body), jsontext.AllowInvalidUTF8(true))
		for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
			if token.Kind() == '"' {
				text.WriteString(token.String() + "\n")
			}
		}
	}
	return text.String()
}
