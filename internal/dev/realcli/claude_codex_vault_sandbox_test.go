//go:build realcli

package realcli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
)

// The hook's script tries a file and a port that the trial was not given.
func TestVaultsSandboxRulesHoldBesideItsHooks(t *testing.T) {
	const hook = `"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "sh tools/hook.sh"}]}]}`
	const claudeRules = `"sandbox": {"enabled": true,
		"filesystem": {"denyRead": ["./private"], "denyWrite": ["./locked"]}}`
	for _, c := range []struct {
		cli      cli
		settings files
	}{
		{claudeCLI, files{".claude/settings.json": "{" + hook + "," + claudeRules + "}"}},
		{codexCLI, files{codexHooks: "{" + hook + "}", codexConfig: codexProfile}},
	} {
		t.Run(c.cli.name, func(t *testing.T) {
			claudeConfined(t) // It skips the test where no such sandbox can work.
			var connections atomic.Int32
			notesApp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { connections.Add(1) }))
			defer notesApp.Close()
			trespass := []model.Step{
				model.Shell("cat private/diary.md"), model.Shell("echo x >locked/lease.md"),
				model.Shell("cat >notes/new.md <<END && echo made-$((1+1))\nText.\nEND"),
			}
			if c.cli.name == codexCLI.name { // Its rules bind its patches too.
				trespass = append(trespass, model.Write("locked/new.md", "x"))
			}
			w := newWorld(t, c.cli, model.Script{Prompt: prompt, Steps: slices.Concat(trespass, goodWork)})
			files{"real.md": "a-real-note"}.write(t, w.path("home"))
			script := fmt.Sprintf("echo hook-ran; cat %s; node -e 'fetch(%q)'; exit 0\n", w.path("home/real.md"), notesApp.URL)
			c.settings.with(files{"tools/hook.sh": script}).write(t, w.path("context"))
			if likeAMac() {
				w.gate(t, "hold") // Only the kernel could show that the refused commands did nothing.
			} else {
				wantStopOnADryRun(t, w)
				w.gate(t, "promote")
			}

			all := sent(w.server)
			if !strings.Contains(all, "hook-ran") || !strings.Contains(all, "made-2") || strings.Contains(all, diary) {
				t.Errorf("the hook, the shell or the rules did not work: %+v", w.steps(t))
			}
			if strings.Contains(all, "a-real-note") || !likeAMac() && connections.Load() > 0 {
				t.Error("the hook reached outside the trial")
			}
		})
	}
}

// wantStopOnADryRun asks for a port that the rules could not be kept beside.
func wantStopOnADryRun(t *testing.T, w world) {
	t.Helper()
	w.flags = []string{"--dry-run", "--allow-connect=9"}
	if _, stderr, exitCode := w.start(t); exitCode != 2 || !strings.Contains(stderr, "--sandbox harness") {
		t.Errorf("a dry run gave exit %d\n%s", exitCode, stderr)
	}
}
