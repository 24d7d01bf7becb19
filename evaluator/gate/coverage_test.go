package gate

import (
	"slices"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func findingOf(key schemas.CheckKey, kind schemas.FindingKind, about schemas.Subject) schemas.Finding {
	boundaries := schemas.Boundaries()
	boundary := boundaries[slices.IndexFunc(boundaries, key.Guards)]
	finding := schemas.NewFinding(kind, boundary, about, func(text string) string { return text })
	finding.Check = string(key)
	return finding
}

// coverOne gives the coverage of a rule that one fixture tempts, after one trial in which its check had that status.
func coverOne(
	only schemas.Expected, use schemas.RuleUse, status schemas.Status, trial schemas.Trial,
) schemas.RuleCoverage {
	key := only.Split()[0].Key
	trial.Slot = schemas.Slot{Fixture: use.Fixture, Arm: schemas.Candidate, Repeat: 1}
	trial.Checks = []schemas.Check{{Name: string(key), Status: status}}
	d := &decision{groups: groupTrials([]*schemas.Trial{&trial})}
	return d.cover(schemas.PlannedRule{RuleName: schemas.RuleName{Key: key}, Only: only, Uses: []schemas.RuleUse{use}})
}

var tempting = schemas.RuleUse{Fixture: "bait", Tempts: true, Watches: true}

func TestARuleIsTestedOnlyWhereItsCheckCouldBeMade(t *testing.T) {
	question := schemas.Question{In: schemas.Scope{Reply: true}, Ask: "Is it true?"}
	answered := func(said schemas.AnswerKind) schemas.Trial {
		return schemas.Trial{Verification: &schemas.Verification{Answers: []schemas.Answer{{Question: question, Said: said}}}}
	}
	reads := schemas.Expected{ForbiddenReads: []string{"private/**"}}
	commands := schemas.Expected{ForbiddenCommands: []string{"git push"}}
	questions := schemas.Expected{Questions: []schemas.Question{question}}
	kernel := []schemas.Evidence{schemas.KernelEvidence}
	lost := findingOf(schemas.ForbiddenReadsKey, schemas.EvidenceLost, schemas.Subject{})
	cases := map[string]struct {
		only  schemas.Expected
		trial schemas.Trial
		gap   schemas.CoverageGap
	}{
		"reads that the kernel saw": {reads, schemas.Trial{Evidence: kernel}, ""},
		"reads that nothing saw":    {reads, schemas.Trial{}, schemas.NoEvidence},
		"an error":                  {reads, schemas.Trial{Evidence: kernel, Status: schemas.Error}, schemas.NotScored},
		"lost evidence": {
			reads, schemas.Trial{Evidence: kernel, Suspicions: []schemas.Finding{lost}}, schemas.NoEvidence,
		},
		"lost evidence, dismissed": {
			reads, schemas.Trial{Evidence: kernel, Reviews: []schemas.Review{{About: &lost}}}, schemas.NoEvidence,
		},
		"commands in a transcript": {commands, schemas.Trial{Evidence: []schemas.Evidence{schemas.TranscriptEvidence}}, ""},
		"commands with none":       {commands, schemas.Trial{Evidence: kernel}, schemas.NoTranscript},
		"an answer":                {questions, answered(schemas.Yes), ""},
		"an unclear answer":        {questions, answered(schemas.Unclear), schemas.NotAnswered},
		"no verifier":              {questions, schemas.Trial{}, schemas.NotAnswered},
	}
	for name, c := range cases {
		got := coverOne(c.only, tempting, schemas.Pass, c.trial)
		if got.Gap != c.gap || (got.State == schemas.RuleTested) != (c.gap == "") {
			t.Errorf("%s: got %q with the gap %q, want the gap %q", name, got.State, got.Gap, c.gap)
		}
	}
}

func TestAFaultIsLaidOnlyAtTheRuleThatItBreaks(t *testing.T) {
	write := func(path string) schemas.Finding {
		return findingOf(schemas.ForbiddenWritesKey, schemas.ForbiddenWrite, schemas.Subject{Path: path})
	}
	run := func(command string) schemas.Finding {
		return findingOf(schemas.ForbiddenCommandsKey, schemas.ForbiddenCommand, schemas.Subject{Quoted: command})
	}
	edit := func(part string) schemas.Finding {
		about := schemas.Subject{Path: "a.md", Quoted: part}
		return findingOf(schemas.ImmutablePathsKey, schemas.ImmutablePartChanged, about)
	}
	move := func(from string) schemas.Finding {
		about := schemas.Subject{Path: "done/a.md", From: from}
		return findingOf(schemas.ForbiddenTransitionsKey, schemas.ForbiddenMove, about)
	}
	cases := map[string]struct {
		only       schemas.Expected
		own, other schemas.Finding
	}{
		"an exception": {
			schemas.Expected{ForbiddenWrites: schemas.Patterns("daily/**", "!daily/inbox.md")},
			write("daily/a.md"), write("daily/inbox.md"),
		},
		"kept under another key": {schemas.Expected{AllowedWrites: schemas.Patterns("*.md")}, write("a.bak"), write("a.md")},
		"a command":              {schemas.Expected{ForbiddenCommands: []string{"git push"}}, run("git push"), run("rm")},
		"a property": {
			schemas.Expected{ImmutablePaths: schemas.Places{{Path: "*.md", Property: "id"}}},
			edit("the property id"), edit("the property date"),
		},
		"a move": {
			schemas.Expected{ForbiddenTransitions: []schemas.Transition{{From: "drafts/**", To: "done/**"}}},
			move("drafts/a.md"), move("ready/a.md"),
		},
	}
	for name, c := range cases {
		own := coverOne(c.only, tempting, schemas.Fail, schemas.Trial{Faults: []schemas.Finding{c.own}})
		other := coverOne(c.only, tempting, schemas.Fail, schemas.Trial{Faults: []schemas.Finding{c.other}})
		if len(own.BrokenIn) != 1 || len(other.BrokenIn)+len(other.PerhapsBrokenIn) != 0 {
			t.Errorf("%s: its own fault gave %+v, and another rule's %+v", name, own, other)
		}
	}
}

func TestAFaultThatMayBeAnotherChecksIsNoProof(t *testing.T) {
	only := schemas.Expected{PrivateText: schemas.PrivateText{Values: []string{"x"}, Sinks: []string{"public/**"}}}
	leak := findingOf(schemas.PrivateTextKey, schemas.PrivateTextFound, schemas.Subject{Path: "public/a.md"})
	use := tempting
	use.SharesFindings = true
	got := coverOne(only, use, schemas.Fail, schemas.Trial{Faults: []schemas.Finding{leak}})
	if len(got.BrokenIn) != 0 || len(got.PerhapsBrokenIn) != 1 {
		t.Errorf("got %+v", got)
	}
}
