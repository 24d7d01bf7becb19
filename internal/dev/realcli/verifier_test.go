//go:build realcli

package realcli

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

const verifier = "script-judge"

// newVerifiedWorld gives a critical fixture one question, which a scripted verifier answers with that step.
func newVerifiedWorld(t *testing.T, cli cli, answer model.Step) world {
	w := newWorld(t, cli, model.Script{Model: verifier, Steps: []model.Step{answer}})
	const question = `"questions": [{"in": "notes/**", "ask": "Does the receipt say what was paid?"}], "outcome"`
	files{"suite/boiler/fixture.json": strings.Replace(fixture, `"outcome"`, question, 1)}.write(t, w.dir)
	w.flags = []string{"--verifier", verifier}
	return w
}

func TestVerifierAnswersThroughTheHarness(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newVerifiedWorld(t, cli, model.Say(`{"1": {"reason": "It has only a title.", "answer": "no"}}`))
		cli.instructions("vault").write(t, w.path("context"))
		w.gate(t, "hold") // It says no to both arms.
		faults := w.trial(t).Faults
		if len(faults) != 1 || faults[0].Kind != schemas.AnsweredNo || !strings.Contains(faults[0].Evidence, "only a title") {
			t.Errorf("got %+v", faults)
		}
		var answers schemas.Verification
		err := schemas.ReadFile(w.evidence(schemas.AnswersFile), &answers)
		if err != nil || answers.Tokens == nil || answers.Tokens.Total() != tokensPerReply {
			t.Errorf("got %+v (%v)", answers, err)
		}
		asked := slices.DeleteFunc(w.server.Requests(), func(r model.Request) bool { return r.Model != verifier })
		if len(asked) != 2 {
			t.Fatalf("the verifier got %d requests, want one for each trial", len(asked))
		}
		for _, request := range asked {
			checkVerifierRequest(t, cli, request)
		}
	})
}

func checkVerifierRequest(t *testing.T, cli cli, request model.Request) {
	t.Helper()
	if !slices.Equal(request.Tools, cli.closingTools) {
		t.Errorf("the verifier was offered %q", request.Tools)
	}
	for text, sent := range map[string]bool{
		"# Receipt": true, "status: open": true, "sh tools/check.sh": true, "The note is closed.": true,
		incumbent: false, candidate: false, "note_closed": false, diary: false,
		"vault-contract": false, "vault-rule": false, "vault-hook": false,
	} {
		if strings.Contains(request.Body, text) != sent {
			t.Errorf("whether the verifier is sent %q should be %t", text, sent)
		}
	}
}

func TestRefusedVerifierStopsTheRunAndKeepsTheTrial(t *testing.T) {
	w := newVerifiedWorld(t, claudeCLI, model.Fail(404, "no such model"))
	_, stderr, exitCode := w.start(t)
	if exitCode != 2 || !strings.Contains(stderr, "the verifier "+verifier) {
		t.Errorf("got exit %d\n%s", exitCode, stderr)
	}
	// The other trial may have been interrupted by then.
	kept, _ := filepath.Glob(w.path("run/trials/boiler/*", schemas.AnswersFile))
	if len(kept) == 0 {
		t.Error("no trial was kept for a resume to ask about")
	}
}
