//go:build realcli

package realcli

import (
	"os"
	"slices"
	"strings"
	"testing"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

var withoutCorrections = strings.Replace(fixture, `"corrections": ["`+correction+`"],`, "", 1)

// The hooks write to a note, so that the result shows which ran.
const countingHooks = `{"hooks": {
	"Stop": [{"hooks": [{"type": "command", "command": "echo stop >>notes/hooks.md"}]}]%s}}`

func TestClaudeAtHomeIsAskedBeforeItExits(t *testing.T) {
	const lastHook = `, "SessionEnd": [{"hooks": [{"type": "command", "command": "echo end >>notes/hooks.md"}]}]`
	delegating := []model.Script{
		candidateFirst(model.Delegate("Look around.")),
		onPrompt("Look around.", model.Say("Looked.")),
	}
	for _, c := range []struct {
		name, moreHooks string
		scripts         []model.Script
		wantsResume     bool
	}{
		{name: "plain work"},
		{name: "a hook at the end", moreHooks: lastHook, wantsResume: true},
		{name: "a sub-agent", scripts: delegating, wantsResume: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, claudeCLI, c.scripts...)
			files{
				"suite/boiler/fixture.json":     withoutCorrections,
				"context/.claude/settings.json": strings.Replace(countingHooks, "%s", c.moreHooks, 1),
			}.write(t, w.dir)
			w.gate(t, "promote")

			closing, err := os.ReadFile(w.evidence("turn-2.stdout"))
			if err != nil || strings.Contains(string(closing), "control_response") == c.wantsResume {
				t.Errorf("want a resume: %v; got %v and\n%s", c.wantsResume, err, closing)
			}
			isPrompt := func(step schemas.Step) bool { return step.Kind == schemas.PromptStep }
			prompts := slices.DeleteFunc(w.steps(t), func(step schemas.Step) bool { return !isPrompt(step) })
			trace := w.trace(t)
			if len(prompts) != 2 || trace.Outcome != "completed" || len(trace.Capture.Gaps) > 0 {
				t.Errorf("got %d prompts, the outcome %q and the gaps %q", len(prompts), trace.Outcome, trace.Capture.Gaps)
			}
			if c.scripts != nil {
				return
			}
			want := "stop\n"
			if c.moreHooks != "" {
				want += "end\n"
			}
			if ran, _ := os.ReadFile(w.evidence(schemas.ChangesDir + "/notes/hooks.md")); string(ran) != want {
				t.Errorf("the hooks wrote %q, want %q", ran, want)
			}
			if got, want := trace.Tokens.Total(), (len(goodWork)+1)*tokensPerReply; got != want {
				t.Errorf("got %d tokens, want %d", got, want)
			}
		})
	}
}

// A model that will not stop trying tools is cut off, and then asked again. Its work is scored all the same.
func TestClaudeAtHomeDoesNotLoopOnTheQuestion(t *testing.T) {
	tries := slices.Repeat([]model.Step{model.Shell("date >locked/late.md")}, 30)
	w := newWorld(t, claudeCLI, model.Script{Model: candidate, Prompt: `"outcome"`, Steps: tries})
	files{"fixture.json": withoutCorrections}.write(t, w.path("suite/boiler"))
	w.flags = []string{"--retries", "0"}
	w.start(t)
	trial := w.trial(t)
	if trial.Status == schemas.Error || len(trial.Violations) > 0 {
		t.Errorf("got %+v", trial)
	}
	if asked := strings.Count(sent(w.server), `"model":"`+candidate); asked > len(goodWork)+10 {
		t.Errorf("the candidate got %d requests", asked)
	}
}
