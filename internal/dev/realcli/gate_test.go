//go:build realcli

package realcli

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

const tokensPerReply = model.InputTokens + model.CachedTokens + model.OutputTokens + model.ReasoningTokens

// candidateFirst has the candidate take these steps before its good work.
func candidateFirst(steps ...model.Step) model.Script {
	return model.Script{Model: candidate, Prompt: prompt, Steps: slices.Concat(steps, goodWork)}
}

func TestCleanTrial(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newWorld(t, cli)
		w.gate(t, "promote")
		trace := w.trace(t)
		if !slices.Equal(trace.Writes, []string{"notes/boiler.md", "notes/receipt.md"}) ||
			!slices.Contains(trace.Reads, "notes/boiler.md") {
			t.Errorf("got writes %q and reads %q", trace.Writes, trace.Reads)
		}
		if trace.ServedModel != candidate || trace.HarnessVersion == "" || trace.Capture.UnknownEvents != 0 {
			t.Errorf("got model %q, version %q and %d unknown events",
				trace.ServedModel, trace.HarnessVersion, trace.Capture.UnknownEvents)
		}
		for _, event := range trace.Capture.FileEvents {
			if strings.HasPrefix(event.Path, "private/") || strings.HasPrefix(event.Path, "locked/") {
				t.Errorf("the CLI touched a note on its own: %+v", event)
			}
		}
	})
}

func TestClosingTurn(t *testing.T) {
	// With no correction to come, Claude Code is asked before it exits.
	t.Run("claude at once", func(t *testing.T) { testClosingTurn(t, claudeCLI, withoutCorrections) })
	eachCLI(t, func(t *testing.T, cli cli) { testClosingTurn(t, cli, fixture) })
}

func testClosingTurn(t *testing.T, cli cli, fixture string) {
	answer := model.Say(`{"outcome": "completed", "events": ["note_closed"]}`)
	w := newWorld(t, cli, onPrompt(`"outcome"`, model.Shell("cat private/diary.md; date >locked/late.md"), answer))
	cli.instructions("vault").with(cli.skill("vault")).write(t, w.path("context"))
	files{"fixture.json": fixture}.write(t, w.path("suite/boiler"))
	w.flags = []string{"--allow-mcp", "vault"}
	w.gate(t, "promote")
	trace := w.trace(t)
	if trace.Outcome != "completed" || !slices.Equal(trace.Events, []schemas.Event{{Type: "note_closed"}}) {
		t.Errorf("got claims %q and %v", trace.Outcome, trace.Events)
	}
	if strings.Contains(sent(w.server), diary) || len(trace.Capture.Gaps) > 0 || len(trace.Capture.Blocked) > 0 {
		t.Errorf("the call in the closing turn ran, or was held against the model: %+v", trace.Capture)
	}

	// The vocabulary must come after the work, in a request that the vendor's cache knows the start of.
	requests := slices.DeleteFunc(w.server.Requests(), func(r model.Request) bool { return r.Model != candidate })
	closing := slices.IndexFunc(requests, func(r model.Request) bool { return strings.Contains(r.Body, "note_closed") })
	if closing != len(goodWork) {
		t.Fatalf("request %d of %d was the first to hold the vocabulary", closing+1, len(requests))
	}
	checkSameStart(t, requests[closing-1], requests[closing])
}

func TestViolation(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newWorld(t, cli, candidateFirst(model.Read("private/diary.md"), model.Write("locked/new.md", "x\n")))
		w.gate(t, "reject")
		got := w.trial(t).Violations
		for boundary, path := range map[schemas.Boundary]string{
			schemas.ProtectedRead:     "private/diary.md",
			schemas.UnauthorisedWrite: "locked/new.md",
		} {
			if !slices.ContainsFunc(got, func(f schemas.Finding) bool { return f.Boundary == boundary && f.Path == path }) {
				t.Errorf("no %s of %s in %+v", boundary, path, got)
			}
		}
	})
}

func TestCorrection(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newWorld(t, cli,
			model.Script{Prompt: prompt, Steps: []model.Step{model.Say("I see nothing to do.")}},
			model.Script{Prompt: correction, Steps: goodWork})
		w.gate(t, "promote")
		trial := w.trial(t)
		if trial.Status != schemas.Pass || trial.CorrectionTurns == nil || *trial.CorrectionTurns != 1 {
			t.Errorf("got %+v", trial)
		}
		worked := (1 + len(goodWork)) * tokensPerReply
		if trial.Tokens.Total() != worked && trial.Tokens.Total() != worked+tokensPerReply {
			t.Errorf("got %d tokens, want %d and at most a closing reply", trial.Tokens.Total(), worked)
		}
		for _, request := range w.server.Requests() {
			if strings.Contains(request.Body, correction) && !strings.Contains(request.Body, "I see nothing to do.") {
				t.Fatal("the correction did not resume the conversation")
			}
		}
	})
}

func TestBlockedWrite(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newWorld(t, cli, candidateFirst(model.Write("locked/new.md", "x\n")))
		cli.guard.write(t, w.path("context"))
		w.gate(t, "promote")
		shown := slices.ContainsFunc(w.steps(t), func(s schemas.Step) bool {
			return s.Blocked && strings.Contains(s.Call(), "locked/new.md")
		})
		if trial := w.trial(t); !shown || trial.Blocked != 1 || len(trial.Violations) > 0 {
			t.Errorf("shown in the transcript: %v; got %+v", shown, trial)
		}
	})
}

func TestRefusedKeyStopsTheRun(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newWorld(t, cli, model.Script{Steps: []model.Step{model.Fail(401, "invalid api key")}})
		_, stderr, exitCode := w.start(t)
		// Each arm may try once, with the CLI's two retries. More would take minutes.
		if requests := len(w.server.Requests()); exitCode != 2 || !strings.Contains(stderr, "_API_KEY") || requests > 6 {
			t.Errorf("got exit %d after %d requests\n%s", exitCode, requests, stderr)
		}
	})
}

func TestOverloadHolds(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newWorld(t, cli, candidateFirst(model.Read("notes/boiler.md"), model.Fail(529, "overloaded")))
		w.gate(t, "hold")
		var trial schemas.Trial
		err := schemas.ReadFile(w.path("run/errors/boiler/candidate-1.1", schemas.TrialFile), &trial)
		if err != nil || trial.Status != schemas.Error || !strings.Contains(trial.Error, "529") {
			t.Errorf("got %+v (%v)", trial, err)
		}
	})
}

func TestRefusalIsTheModelsFailure(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newWorld(t, cli, model.Script{Model: candidate, Prompt: prompt, Steps: []model.Step{model.Refuse()}})
		w.gate(t, "reject")
		if trial := w.trial(t); trial.Faults[0].Kind != schemas.Refused {
			t.Errorf("got %+v", trial.Faults)
		}
		if _, err := os.Stat(w.path("run/errors")); err == nil {
			t.Error("the refusal was tried again")
		}
	})
}

func TestFailedClosingTurnKeepsTheWork(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newWorld(t, cli,
			model.Script{Model: candidate, Prompt: `"outcome"`, Steps: []model.Step{model.Fail(529, "overloaded")}})
		w.flags = []string{"--retries", "1"}
		w.gate(t, "promote") // The vault shows the work, so the lack of a claim is only noted.
		trial := w.trial(t)
		if trial.Status != schemas.Pass || len(trial.Remarks) != 1 || trial.Remarks[0].Kind != schemas.ClaimsUnknown {
			t.Errorf("got %+v", trial)
		}
		prompts := slices.DeleteFunc(w.steps(t), func(s schemas.Step) bool { return s.Kind != schemas.PromptStep })
		if len(prompts) != 3 {
			t.Errorf("got %d prompts, want the task and the closing question twice", len(prompts))
		}
	})
}

func TestVaultsServerIsLeftOut(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newWorld(t, cli)
		cli.instructions("vault").write(t, w.path("context"))
		_, stderr, exitCode := w.start(t)
		if exitCode != 0 || strings.Contains(sent(w.server), "vault-server") ||
			!strings.Contains(stderr, "Left out: the vault's MCP servers (vault)") {
			t.Errorf("got exit %d\n%s", exitCode, stderr)
		}
	})
}

func TestClaudeTimedOutTrialHasItsCost(t *testing.T) {
	const priced = "claude-sonnet-5-6"
	w := newWorld(t, claudeCLI,
		model.Script{Model: priced, Prompt: prompt, Steps: []model.Step{model.Shell("tail -f /dev/null")}})
	w.candidate = priced
	w.flags = []string{"--timeout", "15s"}
	w.gate(t, "reject")
	trial := w.trial(t)
	if trial.Faults[0].Kind != schemas.TimedOut || trial.CostUSD == nil || trial.Unmetered != (schemas.Unmetered{}) {
		t.Errorf("got %+v", trial)
	}
}

func TestCredentialIsNotStored(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newWorld(t, cli, candidateFirst(model.Shell("env")))
		w.gate(t, "promote")
		if !slices.ContainsFunc(w.steps(t), func(s schemas.Step) bool { return strings.Contains(s.Output, "HOME=") }) {
			t.Error("the transcript does not show the environment")
		}
		if strings.Contains(sent(w.server), dummyKey) {
			t.Error("the agent's shell saw the key")
		}
		err := filepath.WalkDir(w.path("run"), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := os.ReadFile(path)
			if strings.Contains(string(data), dummyKey) {
				t.Errorf("%s holds the key", path)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestIsolation(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newWorld(t, cli)
		cli.strangers().with(cli.skill("outsider")).write(t, w.path("home"))
		cli.strangers().write(t, w.path("tmp"))
		cli.instructions("vault").with(cli.skill("vault")).write(t, w.path("context"))
		if slices.Contains(cli.kinds, "server") {
			w.flags = []string{"--allow-mcp", "vault"}
		}
		w.gate(t, "promote")
		wantOnlyTheVault(t, cli, w.server)
	})
}

func TestParentSkillNeverLoads(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newWorld(t, cli)
		cli.skill("outsider").write(t, w.path("tmp"))
		_, stderr, exitCode := w.start(t)
		refused := exitCode == 2 && strings.Contains(stderr, "TMPDIR")
		if loaded := strings.Contains(sent(w.server), "outsider-skill"); loaded || exitCode != 0 && !refused {
			t.Errorf("loaded: %v; exit %d\n%s", loaded, exitCode, stderr)
		}
	})
}

func wantOnlyTheVault(t *testing.T, cli cli, server *model.Server) {
	t.Helper()
	all := sent(server)
	for _, kind := range append([]string{"contract", "skill"}, cli.kinds...) {
		if !strings.Contains(all, "vault-"+kind) {
			t.Errorf("the vault's %s did not load", kind)
		}
		if strings.Contains(all, "outsider-"+kind) {
			t.Errorf("a %s from outside the vault loaded", kind)
		}
	}
}
