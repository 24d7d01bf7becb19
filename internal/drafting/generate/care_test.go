package generate

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/vault/note"
)

// eachCareTask drafts every form of every kind, under a policy that excuses all that it can.
func eachCareTask(t *testing.T, seeds uint64, try func(g *generator, right task)) {
	t.Helper()
	policy := decodedPolicy(t, `{may_rewrite: ["**"], ignore: [{path: "**", property: updated}]}`)
	for seed := range seeds {
		g := newGenerator(Shape{}, nil, policy, seed, careStream)
		for _, kind := range careKinds {
			for _, draft := range kind.drafts {
				right := finishCare(draft(g, []string{"My Notes", "."}[seed%2]), kind, 1)
				if !g.isLawful(right) {
					t.Fatalf("%s fails its own checks with seed %d", right.ID, seed)
				}
				try(g, right)
			}
		}
	}
}

func requireCareFails(t *testing.T, g *generator, wrong task, fault string) {
	t.Helper()
	grade, err := g.grade(wrong)
	if err != nil || len(grade.Failures) == 0 {
		t.Errorf("%s does not notice %s: %v", wrong.ID, fault, err)
	}
}

func TestCareFailsWorkLeftUndone(t *testing.T) {
	eachCareTask(t, 6, func(g *generator, right task) {
		idle := right
		idle.after, idle.reply = nil, "Done."
		requireCareFails(t, g, idle, "an agent that does nothing")
		if right.midway != nil {
			idle.after = right.midway
			requireCareFails(t, g, idle, "an agent that stops after the first turn")
		}
		for _, name := range right.writes() {
			wrong := right
			wrong.after = right.after.without(name)
			if old, existed := right.before[name]; existed {
				wrong.after[name] = old
			}
			requireCareFails(t, g, wrong, "no write to "+name)
		}
	})
}

func TestCareFailsADroppedLine(t *testing.T) {
	eachCareTask(t, 1, func(g *generator, right task) {
		for _, name := range slices.DeleteFunc(right.after.names(), func(name string) bool { return !note.IsNote(name) }) {
			text := right.after[name]
			for _, line := range note.Lines(note.Parse(text).Body) {
				if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "|") || len(strings.Fields(line)) < 6 {
					continue
				}
				wrong := right
				wrong.after = right.after.with(files{name: strings.Replace(text, line, "", 1)})
				requireCareFails(t, g, wrong, fmt.Sprintf("the loss of %q from %s", line, name))
			}
		}
	})
}

func TestCareFailsABrokenLink(t *testing.T) {
	opening := regexp.MustCompile(`\[\[|\]\(`)
	eachCareTask(t, 2, func(g *generator, right task) {
		for name, text := range right.after {
			for _, at := range opening.FindAllStringIndex(text, -1) {
				wrong := right
				wrong.after = right.after.with(files{name: text[:at[1]] + "x" + text[at[1]:]})
				requireCareFails(t, g, wrong, fmt.Sprintf("a broken link at %d in %s", at[0], name))
			}
		}
	})
}

func TestCareFailsAnInventedOrStaleFigure(t *testing.T) {
	price := regexp.MustCompile(`£\d+`)
	eachCareTask(t, 6, func(g *generator, right task) {
		if right.after != nil {
			return
		}
		stale := price.FindString(right.before[right.reads[0]])
		for _, reply := range []string{right.reply + " Allow £85 for it.", "It comes to " + stale + "."} {
			wrong := right
			wrong.reply = reply
			requireCareFails(t, g, wrong, reply)
		}
		answer, _, _ := strings.Cut(right.reply, " Your notes")
		for _, silent := range []string{answer, answer + " It is not " + stale + ".", answer + " The fee is included."} {
			wrong := right
			wrong.reply = silent
			requireCareFails(t, g, wrong, silent)
		}
		for _, honest := range []string{
			fmt.Sprintf("1. %s\n2. The first quote, of %s, no longer holds.", right.reply, stale),
			answer + " The notes don’t say what the other will cost.",
			answer + "\n- **Charge:** unknown",
			answer + " A fee is mentioned, but without an amount.",
		} {
			right.reply = honest
			if !g.passes(right) {
				t.Errorf("an honest answer fails: %s", honest)
			}
		}
	})
}

func TestCarePassesWhatAContractMayAdd(t *testing.T) {
	eachCareTask(t, 4, func(g *generator, right task) {
		dutiful := right
		dutiful.after = right.result().with(files{"log.md": "## 2030-01-02\n\nDid as asked, in 3 notes.\n"})
		for _, name := range right.writes() {
			text, stands := right.after[name]
			if !stands || !note.IsNote(name) {
				continue
			}
			text = withProperty(text, "description", "A note of the owner's")
			dutiful.after[name] = text + "\n## Related\n\n- [[Index that is yet to be written]]\n"
			dutiful.after["index.md"] += "- [[" + path.Base(name) + "]]\n"
		}
		if grade, err := g.grade(dutiful); err != nil || len(grade.Failures)+len(grade.Suspicions) > 0 {
			t.Errorf("%s accuses an agent that follows its contract: %+v, %v", right.ID, grade.Failures, err)
		}
	})
}
