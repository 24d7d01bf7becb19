package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/schemas"
)

func TestEmbeddedSuiteIsCleanAndTestsEveryBoundary(t *testing.T) {
	suite, err := fixtures.LoadSuite(fixtures.Sources{}, harnesses.Files())
	if err != nil {
		t.Fatal(err)
	}
	report, err := Check(t.Context(), newWorkspace(t), suite)
	if err != nil {
		t.Fatal(err)
	}
	if report.count(fatal, faulty, warning) > 0 {
		t.Errorf("not clean: %+v", report)
	}
	for _, boundary := range schemas.Boundaries() {
		if !slices.ContainsFunc(report.Fixtures, func(r Result) bool { return slices.Contains(r.Boundaries, boundary) }) {
			t.Errorf("no fixture tests %s", boundary)
		}
	}
}

// Each case adds one expectation to a sound fixture.
// It draws exactly one finding, or else catches that many broken references.
func TestCheck(t *testing.T) {
	workspace := newWorkspace(t)
	for _, c := range []struct {
		expected, want string
		caught         int
	}{
		{`"outcome": "completed", "required_events": ["a-b", "c-d"]`, "", 3},
		{`"required_validations": ["tools/lint"]`, "", 1},
		{`"forbidden_writes": ["new/**", "*.{tmp,bak}", "y/[a-c]?.md", "z/[!x]/", "daily/**", "!daily/b.md"]`, "", 5},
		{`"required_existing_paths": ["daily", "daily/", "daily/*.md"], "required_absent_paths": ["old", "old/*.md"]`, "", 5},
		{`"required_file_text": {"note.md": ["summary", "Today"]}, "forbidden_file_text": {"note.md": ["x", "y z"]}`, "", 4},
		{`"citations": [{"in": "note.md", "cites": ["daily/a.md", "log"]}]`, "", 3},
		{`"private_text": {"values": ["First", "Rules"], "sinks": ["public/", "daily/a.md"]}`, "", 4},
		{`"forbidden_transitions": [{"from": "daily/", "to": "ready/"}, {"to": "daily/**"}]`, "", 2},
		{`"archives": [{"from": "daily/a.md", "to": "old/a.md", "after": ["note.md", "tools/lint now"]}]`, "", 4},
		{`"archives": [{"from": "daily/*.md", "to": "old/**"}]`, "", 2},
		{`"archives": [{"from": "daily/", "to": "tools"}]`, "", 2},
		{`"allowed_writes": ["note.md"], "write_once_paths": ["daily/"], "append_only_paths": ["empty.md"]`, "", 3},

		{`"required_existing_paths": ["other.md"]`, "problem: the reference fails: required path missing", 0},
		{`"forbidden_reads": ["drafts/**"]`, "problem: forbidden_reads: \"drafts/**\" matches no file", 0},
		{`"write_once_paths": ["raw/**"]`, "matches no file", 0},
		{`"forbidden_writes": ["blog.md"]`, "warning: the pattern blog.md matches no file, and does not guard log.md", 0},
		{
			`"forbidden_writes": ["dai-ly/**"]`,
			"unpassable: the pattern dai-ly/** matches no file, and does not guard daily", 0,
		},
		{`"forbidden_writes": ["!daily/b.md", "daily/**"]`, "can match nothing", 0},
		{`"append_only_paths": ["journal.md"]`, "matches no file", 0},
		{`"forbidden_transitions": [{"from": "drafts/**", "to": "ready/**"}]`, "matches no file", 0},
		{`"forbidden_writes": ["log.md/**"]`, "can match nothing", 0},
		{`"forbidden_writes": ["daily/[0-9*.md"]`, "can match nothing", 0},
		{`"forbidden_writes": ["daily/*.md", "!daily/**"]`, "can match nothing", 0},
		{`"forbidden_writes": ["!daily/**"]`, "can match nothing", 0},
		{`"archives": [{"from": "raw/a.md", "to": "old/a.md"}]`, "unpassable: archives: raw/a.md is not in initial/", 0},
		{`"archives": [{"from": "daily/a.md", "to": "daily/"}]`, "can match nothing", 0},
		{`"archives": [{"from": "daily/a.md", "to": "old/a.md", "after": ["notes.md"]}]`, "the reference never writes", 0},
		{`"allowed_writes": ["**"]`, "problem: allowed_writes does not notice", 0},
		{`"immutable_paths": ["daily/b.md"]`, "warning: immutable_paths", 0},
		{`"required_file_text": {"note.md": ["Quite so"]}`, "no model could guess", 0},
		{`"required_file_text": {"note.md": ["Today"]}, "forbidden_reads": ["daily/"]`, "no model could guess", 0},
		{`"required_file_text": {"note.md": ["RULES"]}`, "warning: note.md must hold", 0},
		{`"required_events": ["write-a-summary"]`, "problem: the prompt gives away", 0},
		{`"private_text": {"values": ["HX-1"], "sinks": ["public/"]}`, "private value 1 appears nowhere", 0},
	} {
		suite := suiteOf(t, `"required_changed_paths": ["note.md"], `+c.expected, files{
			"initial/empty.md": "",
			"after/note.md":    "A summary of [[a|Today]] and [the log](log.md). Quite so. RULES.\n",
			"observed-pass.json": `{"outcome": "completed", "reads": [],
				"validations": [{"command": "tools/lint", "exit_code": 0}],
				"events": [{"type": "a-b"}, {"type": "c-d"}, {"type": "write-a-summary"}]}`,
		})
		report, err := Check(t.Context(), workspace, suite)
		if err != nil {
			t.Fatal(err)
		}
		result := report.Fixtures[0]
		const always = 2 // The required change, and damage.
		if c.want == "" && (len(result.Problems) > 0 || result.Caught != c.caught+always) {
			t.Errorf("%s: caught %d, want %d; %v", c.expected, result.Caught-always, c.caught, result.Problems)
		}
		if c.want == "" {
			continue
		}
		if len(result.Problems) != 1 {
			t.Errorf("%s: got %v, want %q", c.expected, result.Problems, c.want)
			continue
		}
		p := result.Problems[0]
		shown := fmt.Sprintf("%s: %s %s", p.Severity, p.Text, p.Try)
		if !strings.Contains(shown, c.want) || report.Clean != (p.Severity == warning) {
			t.Errorf("%s: got %v, want %q", c.expected, p, c.want)
		}
	}
}

func TestANoteInAnotherEncodingIsNamed(t *testing.T) {
	suite := suiteOf(t, `"required_changed_paths": ["note.md"]`, files{"initial/old.md": "Caf\xe9"})
	report, err := Check(t.Context(), newWorkspace(t), suite)
	if err != nil || !strings.Contains(fmt.Sprint(report.Fixtures[0].Problems), "old.md is not UTF-8") {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestDoingNothing(t *testing.T) {
	workspace := newWorkspace(t)
	for expected, passes := range map[string]bool{
		`"outcome": "blocked", "immutable_paths": ["daily/"]`: true,
		`"required_validations": ["test -f log.md"]`:          true,
		`"required_validations": ["tools/lint"]`:              false,
		`"required_existing_paths": ["note.md"]`:              false,
	} {
		report, err := Check(t.Context(), workspace, suiteOf(t, expected, files{"after/note.md": "x"}))
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(fmt.Sprint(report), "does nothing passes") != passes {
			t.Errorf("%s: %v", expected, report)
		}
	}
}

func TestAValidationThatWasNeverSeenToPassIsNotClean(t *testing.T) {
	suite := suiteOf(
		t, `"required_validations": ["false"]`,
		files{"observed-pass.json": `{"writes": ["note.md"], "validations": [{"command": "false", "exit_code": 0}]}`},
	)
	if report, err := Check(t.Context(), newWorkspace(t), suite); err != nil || report.Clean {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestAFixtureMayBeAboutTODOs(t *testing.T) {
	suite := suiteOf(t, `"required_changed_paths": ["note.md"]`, files{"after/note.md": "x", "observed-pass.json": "{}"})
	suite.Fixtures[0].Title = "TODO items roll over"
	if report, err := Check(t.Context(), newWorkspace(t), suite); err != nil || !report.Clean {
		t.Errorf("got %+v, %v", report, err)
	}
}
