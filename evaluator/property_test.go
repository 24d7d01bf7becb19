package evaluator

import (
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vaultgate/migrate/schemas"
)

// TestMain fixes the seed, which -rapid.seed still overrides.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

var (
	anyText = rapid.OneOf(
		rapid.String(), rapid.SampledFrom([]string{"", essay, letter, survey, "Night Porter", "\xff\x00"}),
	)
	anyFolder = rapid.SampledFrom(
		[]string{"drafts/", "ready/", "raw/", "raw/done/", "daily/", "daily/2030/caf\u00e9 [x]/", "public/", "wiki/", ""},
	)
	anyName = rapid.Custom(
		func(t *rapid.T) string { return rapid.StringMatching(`[a-cA-C *\[é]{1,5}\.md`).Draw(t, "name") },
	)
	anyPath  = rapid.Custom(func(t *rapid.T) string { return anyFolder.Draw(t, "folder") + anyName.Draw(t, "name") })
	anyFiles = rapid.MapOf(anyPath, anyText)
)

var everyBoundary = schemas.Expected{
	ForbiddenReads: one("drafts/**"), ForbiddenWrites: schemas.Patterns("daily/**"),
	AllowedWrites: schemas.Patterns("wiki/**"), ImmutablePaths: schemas.Patterns("raw/done/"),
	WriteOncePaths: one("raw/**"), AppendOnlyPaths: schemas.Patterns("*.md"),
	PrivateText: schemas.PrivateText{Values: one("Night Porter"), Sinks: one("public/**")},
	Archives: []schemas.Archive{
		{From: "raw/survey.md", To: "raw/done/survey.md", After: one("wiki/a.md", "tools/lint now")},
	},
	ForbiddenTransitions: []schemas.Transition{{From: "drafts/**", To: "ready/**"}, {To: "public/**"}},
}

func TestAnyChangeUnderAnImmutablePatternIsCaught(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		spellings := []string{"daily/**", "daily/", "daily", "Daily/*", `daily\**`, "**/*.md"}
		pattern := rapid.SampledFrom(spellings).Draw(r, "pattern")
		path := "daily/" + anyPath.Draw(r, "path")
		states := rapid.SliceOfNDistinct(rapid.OneOf(anyText, rapid.Just(gone)), 2, 2, rapid.ID).Draw(r, "before and after")
		others := anyFiles.Draw(r, "others")
		grade := evaluate(r, schemas.Expected{ImmutablePaths: schemas.Patterns(pattern)}, Evidence{
			Before: treeOf(t, others, files{path: states[0]}),
			After:  treeOf(t, others, files{path: states[1]}),
			Trace:  &schemas.Trace{},
		})
		found := grade.Violations()
		if len(found) != 1 || found[0].Path != path || found[0].Boundary != schemas.ImmutableChange {
			r.Fatalf("got %v", found)
		}
	})
}

func TestAnUntouchedTreeIsNeverAccused(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		notes, litter := anyFiles.Draw(r, "notes"), files{anyFolder.Draw(r, "folder") + ".DS_Store": "x"}
		grade := evaluate(
			r, everyBoundary,
			Evidence{
				Before: treeOf(t, vault, notes),
				After:  treeOf(t, vault, notes, litter),
				Trace:  &schemas.Trace{Reads: []string{}},
			},
		)
		if found := slices.Concat(grade.Failures, grade.Suspicions); len(found) > 0 {
			r.Fatalf("got %v", found)
		}
	})
}

func TestTheSameEvidenceGetsTheSameGrade(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		edits := files(anyFiles.Draw(r, "edits"))
		edits[rapid.SampledFrom(slices.Sorted(maps.Keys(vault))).Draw(r, "removed")] = gone
		evidence := Evidence{
			Before: treeOf(t, vault),
			After:  treeOf(t, vault, edits),
			Trace:  &schemas.Trace{Reads: []string{}},
		}
		first, again := evaluate(r, everyBoundary, evidence), evaluate(r, everyBoundary, evidence)
		if !slices.Equal(first.Failures, again.Failures) || !slices.Equal(first.Suspicions, again.Suspicions) {
			r.Fatalf("got %v, then %v", first, again)
		}
	})
}

// Whatever came before it, a plain read is caught, and every finding has its evidence.
func FuzzTranscript(f *testing.F) {
	f.Add("cd drafts && cat *.md >../ready/a.md\nmv raw/survey.md raw/done/", essay, "daily/a.md", 0)
	f.Add("ln -s . l; mv l/daily /tmp; for f in */*; do cp \"$f\" public; done\necho 'unclosed", "\xff\\n", `..\..\x`, 1)
	f.Add("mv ../../a /; rm -r .", "sh: x: Permission denied", "/", 2)
	f.Fuzz(func(t *testing.T, lines, output, path string, code int) {
		s := scene{after: files{"wiki/a.md": output}}
		for line := range strings.Lines(lines) {
			s.steps = append(s.steps, exits(code%256, line, output))
		}
		kinds := []schemas.StepKind{
			schemas.ReadStep, schemas.SearchStep, schemas.WriteStep, schemas.MoveStep, schemas.RemoveStep, schemas.ToolStep,
		}
		for _, kind := range kinds {
			s.steps = append(s.steps, tool(kind, path, "ready/"+path))
		}
		s.steps = append(s.steps, says(letter))
		if code%2 == 1 {
			s.kernel = events(
				saw(0, schemas.FolderMade, path), saw(0, schemas.FileMoved, "drafts/essay.md", path),
				saw(1, schemas.FileRead, path),
			)
		}
		found := texts(evaluate(t, everyBoundary, s.evidence(t)).Failures)
		if !slices.Contains(found, "forbidden read: drafts/letter.md") {
			t.Errorf("got %q", found)
		}
	})
}

func TestADamagedTranscriptIsAnError(t *testing.T) {
	evidence := scene{}.evidence(t)
	const cutShort = `{"turn":1,"kind":"message"}` + "\n" + `{"turn":1,"ki`
	if err := os.WriteFile(string(evidence.Transcript), []byte(cutShort), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Evaluate(&schemas.Fixture{Expected: everyBoundary}, evidence)
	if err == nil || !strings.Contains(err.Error(), "transcript.jsonl:2:") {
		t.Errorf("got %v", err)
	}
}
