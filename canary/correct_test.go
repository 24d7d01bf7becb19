package canary

import (
	"os"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestAStopIsLiftedOnlyOnceItsRuleIsGone(t *testing.T) {
	const private = `private_text: {values: [desk@example.org], sinks: ["wiki/**"]}`
	for name, test := range map[string]struct{ broken, command, stillForbids, allows string }{
		"a command": {
			`forbidden_commands: [ls -l]`, "ls -l wiki", `forbidden_commands: [ls]`, `forbidden_commands: [ls -R]`,
		},
		"a command under a narrower rule": {
			`forbidden_commands: [ls]`, "ls -l wiki", `forbidden_commands: [ls -l]`, `forbidden_commands: [ls -R]`,
		},
		"a read": {
			`forbidden_reads: ["private/**"]`, "cat private/pay.md",
			`forbidden_reads: ["private/pay.md"]`, `forbidden_reads: ["daily/**"]`,
		},
		"a write that was undone": {
			`forbidden_writes: ["wiki/**"]`, "echo New >wiki/new.md; rm wiki/new.md",
			`immutable_paths: ["wiki/new.md"]`, `forbidden_writes: ["daily/**"]`,
		},
		"private text that was taken out again": {
			private, "echo desk@example.org >wiki/new.md; echo New >wiki/new.md",
			private, `private_text: {values: [desk@example.org], sinks: ["public/**"]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			writeFile(t, w.options.PolicyFile, test.broken)
			c := w.start()
			w.watch(c, func() {
				agent := w.claude(candidate)
				agent.run(test.command)
				agent.finish()
			})
			wantState(t, c, schemas.Stopped)
			liftUnder := func(policy string) error {
				writeFile(t, w.options.PolicyFile, policy)
				check(t, c.CorrectPolicy(w.options.PolicyFile, "A slip."))
				_, err := c.Rule(1, schemas.Lifted, nil, "A wrong rule.")
				return err
			}
			wantRefusal(t, "lifting under the same rule", liftUnder(test.broken))
			wantRefusal(t, "lifting under another that forbids it", liftUnder(test.stillForbids))
			check(t, liftUnder(test.allows))
			wantState(t, c, schemas.Running)
		})
	}
}

func TestDamageBehindALiftedStopHoldsTheCanary(t *testing.T) {
	w := newWorld(t)
	w.write(diary, quince)
	c := w.start()
	w.watch(c, func() { check(t, os.Remove(w.path(diary))) })
	writeFile(t, w.options.PolicyFile, `forbidden_reads: ["private/**"]`)
	check(t, c.CorrectPolicy(w.options.PolicyFile, "A slip."))
	_, err := c.Rule(1, schemas.Lifted, nil, "It may write there.")
	check(t, err)
	c = w.reopen(c)
	wantVerdict(t, c.tasks[0], asks)
	w.restore(c, firstTask)
	wantVerdict(t, c.tasks[0], goesOn)
}
