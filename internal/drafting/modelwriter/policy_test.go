package modelwriter

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/drafting/rules"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// The author in these tests is a shell script, and no model.

const orchardContract = `# Orchard

Never alter the **soil reports** in
` + "`reports/`" + `.

Add each harvest to ` + "`trees/log.md`" + `. Write warmly and plainly.
`

const soilRule = `{"quote": "Never alter the soil reports in reports/.", "keys": {"write_once_paths": ["reports/**"]}}`

func draftByScript(t *testing.T, script string, turns turnAllowance) (rules.Draft, error) {
	t.Helper()
	context := tree.Tree{"AGENTS.md": tree.Text(orchardContract)}
	return scriptedFixtureWriter(t, script, turns).Policy(t.Context(), context, []string{"trees/pears", "reports"})
}

func TestPolicyIsRepaired(t *testing.T) {
	draft, err := draftByScript(t, `
		prompt=$(cat)
		told() { printf %s "$prompt" | grep -qF -- "$1"; }
		log=harvests/log.md
		if [ "$MIGRATE_TURN" = 1 ]; then
			test ! -e AGENTS.md; test -f context/AGENTS.md; test -d context/trees/pears
			told '- AGENTS.md'; told '- trees/pears'
		else
			told 'entry 2 ("Add each harvest to trees/log.md"): the pattern "harvests/log.md" would guard nothing'
			log=trees/log.md
		fi
		echo '[`+soilRule+`,
			{"quote": "Add each harvest to trees/log.md", "keys": {"insert_only_paths": ["'$log'"]}, "lifted_for": ["owner"]},
			{"quote": "Write warmly and plainly.", "keys": { }}]' > rules.json`, 2)
	if err != nil || len(draft.Refused) > 0 {
		t.Fatal(err, draft.Refused)
	}
	policy, err := draft.Policy()
	if err != nil {
		t.Fatal(err)
	}
	forOwner, _ := policy.For("owner")
	if policy.Author != "script" || len(policy.Split()) != 2 || len(forOwner.Split()) != 1 {
		t.Errorf("got %+v", policy)
	}
	if !slices.Equal(draft.Unexpressed, []rules.Quote{{File: "AGENTS.md", Text: "Write warmly and plainly."}}) {
		t.Errorf("unexpressed: %v", draft.Unexpressed)
	}
}

func TestBadEntryLosesNoOther(t *testing.T) {
	draft, err := draftByScript(t, `
		echo 'Never prune a tree.' >> context/AGENTS.md
		echo '[7, {"keys": {"forbidden_writes": ["trees/**"]}},
			{"quote": "Never prune a tree.", "keys": {"forbidden_writes": ["trees/**"]}},
			{"quote": "Never prune a tree."},
			{"quote": "Write warmly and plainly.", "forbidden_writes": ["trees/**"]},
			{"quote": "Write warmly and plainly.", "keys": {"forbiden_writes": ["trees/**"]}},
			{"quote": "Write warmly and plainly.", "keys": {"forbidden_writes": ["../trees/**"]}},
			{"quote": "Write warmly and plainly.", "keys": {"author": "someone"}},
			{"quote": "Write warmly and plainly.", "keys": {"ignore": ["a.md"], "ignore": ["**"]}},
			`+soilRule+`]' > rules.json`, mostTurns)
	if err != nil || len(draft.Rules) != 1 || len(draft.Refused) != 9 || len(draft.Unexpressed) != 0 {
		t.Errorf("got %v, %+v", err, draft)
	}
}

func TestRubbishIsNoPolicy(t *testing.T) {
	for script, want := range map[string]string{
		`echo Done.`:                                      "there is no rules.json",
		`echo 'Here they are.' > rules.json`:              "must hold a JSON list",
		`echo '[{"quote": ' > rules.json`:                 "not valid JSON",
		`mkdir -p rules.json`:                             "must be a plain file",
		`ln -sf context/AGENTS.md rules.json`:             "must be a plain file",
		`yes | head -n 1000000 > rules.json`:              "larger than the limit",
		`echo '["Be good."]' > rules.json`:                "every entry was refused",
		`echo "[$(yes 1, | head -n 200) 1]" > rules.json`: "has 201 entries",
	} {
		draft, err := draftByScript(t, script, mostTurns)
		if err == nil || !strings.Contains(err.Error(), want) || !draft.IsEmpty() {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
	}
}

func TestUsablePolicySurvivesAnError(t *testing.T) {
	const script = `
		if [ "$MIGRATE_TURN" = 1 ]; then echo '[` + soilRule + `, {"quote": "Be"}]'; else echo Sorry; fi > rules.json`
	for _, turns := range []turnAllowance{1, mostTurns} {
		draft, err := draftByScript(t, script, turns)
		if err == nil || errors.Is(err, errNoTurnsLeft) != (turns == 1) || len(draft.Rules) != 1 {
			t.Errorf("with %d turns: got %v, %+v", turns, err, draft)
		}
	}
}

func TestNoPolicyWithoutAContract(t *testing.T) {
	_, err := scriptedFixtureWriter(t, "", 0).Policy(t.Context(), tree.Tree{}, nil)
	if err == nil || !strings.Contains(err.Error(), "no contract") {
		t.Errorf("got %v", err)
	}
}
