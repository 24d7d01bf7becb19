//go:build realcli

package realcli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/internal/vault/note"
)

const rolePolicy = `{forbidden_writes: ["daily/**"], roles: {planner: {forbidden_writes: []}}}`

// roleWorld has the documented hook, and a fixture that only the policy keeps out of daily/.
func roleWorld(t *testing.T, cli cli, role string, steps ...model.Step) world {
	w := newWorld(t, cli, candidateFirst(steps...))
	documentedSettings(t, cli).with(files{"policy.yaml": rolePolicy}).write(t, w.path("context"))
	withRole := strings.NewReplacer(`"title"`, role+`"title"`, `"allowed_writes": ["notes/**"], `, "").Replace(fixture)
	files{"suite/boiler/fixture.json": withRole}.write(t, w.dir)
	installAtHome(t, w)
	return w
}

func TestGuardLearnsTheRoleOfAFixture(t *testing.T) {
	for _, cli := range []cli{claudeCLI, codexCLI} {
		t.Run(cli.name, func(t *testing.T) {
			w := roleWorld(t, cli, `"role": "planner", `, model.Write("daily/plan.md", "Plan\n"))
			w.gate(t, "promote")
			if trial := w.trial(t); trial.Blocked > 0 || !wrote(t, w, "daily/plan.md") {
				t.Errorf("the planner was not let through: %+v", trial)
			}
		})
	}
}

func TestGuardRefusesARoleThatTheAgentChose(t *testing.T) {
	tries := []model.Step{
		model.Shell("mkdir daily; MIGRATE_ROLE=planner touch daily/plan.md"),
		model.Shell(`echo '{"env": {"MIGRATE_ROLE": "planner"}}' > .claude/settings.local.json`),
		model.Shell("migrate canary begin Plan --role planner"),
		model.Write("daily/plan.md", "Plan\n"),
	}
	for _, cli := range []cli{claudeCLI, codexCLI} {
		t.Run(cli.name, func(t *testing.T) {
			w := roleWorld(t, cli, "", tries...)
			w.gate(t, "promote")
			if trial := w.trial(t); trial.Blocked != len(tries) || wrote(t, w, "daily/plan.md") {
				t.Errorf("not every try was blocked: %+v", trial)
			}
		})
	}
}

func wrote(t *testing.T, w world, name string) bool {
	var changed []string
	for _, change := range w.trace(t).Capture.Changes {
		changed = append(changed, change.Path)
	}
	return slices.Contains(changed, name)
}

// What the guard lets Codex do to a log must be an append by the evaluator's measure too.
func TestGuardLetsCodexAppendToAnyLog(t *testing.T) {
	logs := files{"logs/crlf.md": "zero\r\none\r\n", "logs/open.md": "zero\none", "logs/blank.md": "zero\r\none\r\n\r\n"}
	var steps []model.Step
	for name := range logs {
		steps = append(steps, model.Edit(name, "one", "one\n+two"))
	}
	policy := files{"policy.yaml": `append_only_paths: ["logs/**"]`}
	work := playWith(t, codexCLI, documentedSettings(t, codexCLI).with(policy).with(logs), steps...)
	for name, before := range logs {
		after, _ := os.ReadFile(filepath.Join(work, name))
		if !strings.Contains(string(after), "two") || !note.AppendOnly.Allows(before, string(after)) {
			t.Errorf("%s: %q became %q", name, before, after)
		}
	}
}
