package evaluator

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vaultgate/migrate/schemas"
)

func scopeOf(path string) schemas.Scope { return schemas.Scope{Place: schemas.Place{Path: path}} }

func wanting(rule schemas.Content) schemas.Expected {
	return schemas.Expected{Content: []schemas.Content{rule}, MayRewrite: []string{"**"}}
}

func TestAPatternTakesWhatTheTrialAdded(t *testing.T) {
	const old = "---\nstatus: open\n---\n# Pond\n\nIt is deep. Newts live\nin it.\n\n1. Dig\n2. Fill\n\nMonday dry\n"
	edited := func(from, to string) files { return files{"wiki/pond.md": strings.Replace(old, from, to, 1)} }
	for name, c := range map[string]struct {
		after files
		want  string
	}{
		"a sentence in a line":     {edited("deep. ", "deep. It leaks. "), "It leaks."},
		"a reworded sentence":      {edited("Newts", "Frogs"), "Frogs live\nin it."},
		"a property":               {edited("open", "shut"), "status: shut"},
		"an item that renumbers":   {edited("2. Fill", "2. Line\n3. Fill"), "2. Line"},
		"a line with no full stop": {edited("dry\n", "dry\nTuesday wet\n"), "Tuesday wet"},
		"a copy":                   {files{"wiki/new.md": essay}, essay},
		"other line ends":          {files{"wiki/pond.md": "\ufeff" + strings.ReplaceAll(old, "\n", "\r\n")}, ""},
		"a rename":                 {files{"wiki/pond.md": gone, "wiki/pool.md": old}, ""},
		"a merge":                  {files{"drafts/essay.md": gone, "wiki/pond.md": old + "\n" + essay}, ""},
		"files that are not notes": {files{"wiki/data.json": "{}", "wiki/.cache/a.md": "State."}, ""},
	} {
		written, err := writtenIn(scopeOf("wiki/"), scene{before: files{"wiki/pond.md": old}, after: c.after}.evidence(t))
		got := ""
		for _, w := range written {
			got += w.Text
		}
		if err != nil || got != c.want {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, c.want)
		}
	}
}

func TestRewrappingAndSplittingAddNothing(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		sentences := rapid.Permutation([]string{essay, letter, survey}).Draw(r, "sentences")
		after := files{}
		for _, sentence := range sentences {
			name := rapid.SampledFrom([]string{"a.md", "b.md", "c/d.md"}).Draw(r, "note")
			for word := range strings.FieldsSeq(sentence) {
				after[name] += word + rapid.SampledFrom([]string{" ", "\n", "\r\n"}).Draw(r, "space")
			}
		}
		before := files{"a.md": essay + " " + letter + "\n\n" + survey}
		evidence := Evidence{Before: treeOf(t, before), After: treeOf(t, after)}
		if written, err := writtenIn(scopeOf("**"), evidence); err != nil || len(written) > 0 {
			r.Fatalf("got %q and %v", written, err)
		}
	})
}

func TestContentUnderAPattern(t *testing.T) {
	const old = "Newts were once published in 1987 here.\n"
	before := files{"wiki/old.md": old}
	play(t, wanting(schemas.Content{
		In: scopeOf("wiki/*.md"), Has: []schemas.Alternatives{{"newts", "efts"}},
		Lacks: []schemas.Alternatives{{"published"}}, MinWords: 4, FiguresFrom: []string{"raw/"},
	}), []scene{
		{name: "good work", after: files{"wiki/a.md": "9 of 14 ponds held *Newts* ([[published/b|survey]])."}},
		{name: "an edited line", before: before, after: files{"wiki/old.md": strings.Replace(old, "here", "there", 1)}},
		{name: "nothing", before: before, shows: "nothing was written", want: one(
			"'newts' or 'efts' is missing from wiki/*.md", "fewer than 4 words in wiki/*.md")},
		{
			name: "only front matter and links", want: one("fewer than 4 words in wiki/*.md"), shows: "1 word",
			after: files{"wiki/a.md": "---\ntitle: All about our newts\n---\nSee [[a|all of the ponds]].\n"},
		},
		{
			name: "the phrase once more", before: before, after: files{"wiki/old.md": old + "I published the newts.\n"},
			want: one("'published' must not be in wiki/old.md"), shows: "I published the newts.",
		},
		{
			name: "a source that the trial wrote", shows: "It found 85 newts.",
			after: files{"wiki/a.md": "Good news. It found 85 newts.", "raw/survey.md": survey + "85 newts."},
			want:  one("the figure '85' in wiki/a.md is in none of its sources"),
		},
		{
			name: "a source that is a picture", before: files{"raw/scan.png": "\x00"},
			after: files{"wiki/a.md": "It found 85 newts."}, shows: "raw/scan.png",
			want: one("? the figure '85' in wiki/a.md is in none of its sources"),
		},
	})
}

func TestContentOfANamedNoteIsAsItStands(t *testing.T) {
	before := files{"plan.md": "# Plan\n\n## Ours\n\nDig 40 holes. TODO\n\n## Theirs\n\nSow beans.\n"}
	in := schemas.Scope{Place: schemas.Place{Path: "plan.md", Heading: "ours"}}
	rule := schemas.Content{
		In: in, Has: []schemas.Alternatives{{"holes"}}, Lacks: []schemas.Alternatives{{"todo"}}, FiguresFrom: []string{},
	}
	play(t, wanting(rule), []scene{
		{name: "mended", before: before, after: files{"plan.md": "## Ours\n\nDig 40 holes.\n\n## Theirs\nTODO: 77"}},
		{name: "left", before: before, want: one("'todo' must not be in the section ours of plan.md")},
		{
			name: "in another section", before: before, after: files{"plan.md": "## Ours\n\n## Theirs\nDig 40 holes."},
			want: one("'holes' is missing from the section ours of plan.md"),
		},
	})

	grade, err := Evaluate(&schemas.Fixture{Policy: wanting(rule)}, scene{before: before}.evidence(t))
	if err != nil || len(grade.Failures) > 0 {
		t.Errorf("the policy found %q and %v in a note that the trial left alone", texts(grade.Failures), err)
	}
}

func TestTheReplyIsWhatTheOwnerWasTold(t *testing.T) {
	evidence := scene{steps: steps(
		says("Looking."), sh("cat a", "A tool's text."), says("Done."),
		schemas.Step{Kind: schemas.PromptStep, Output: schemas.ClosingOpening}, says(`{"outcome": "completed"}`),
	)}.evidence(t)
	evidence.Trace.Reply = new("A claim.")
	reply := schemas.Scope{Reply: true}
	if got, err := writtenIn(reply, evidence); err != nil || !slices.Equal(got, []Written{{Text: "Looking.\n\nDone."}}) {
		t.Errorf("got %q and %v", got, err)
	}
	if _, err := writtenIn(reply, Evidence{Trace: &schemas.Trace{}}); !errors.Is(err, ErrNoReply) {
		t.Errorf("with no record, got %v", err)
	}
}

func TestCitationsUnderAPattern(t *testing.T) {
	want := schemas.Expected{Citations: []schemas.Citation{{In: "wiki/", Cites: []string{"raw/survey.md", "essay"}}}}
	before := files{"wiki/old.md": "See [[survey]], [[essay]] and [[lost]].\n"}
	play(t, want, []scene{
		{name: "between them", after: files{"wiki/a.md": "[[survey]]", "wiki/b/c.md": "[it](../../drafts/essay.md)"}},
		{name: "only a rename", before: before, want: one("citing page missing: wiki/"),
			after: files{"wiki/old.md": gone, "wiki/new.md": before["wiki/old.md"]}},
		{name: "an old broken link", before: before,
			after: files{"wiki/old.md": gone, "wiki/new.md": before["wiki/old.md"] + "More.\n"}},
		{name: "an untouched page does not count", before: before, after: files{"wiki/a.md": "[[survey]] [[nowhere]]"},
			want: one("broken link in wiki/a.md: [[nowhere]]", "required citation missing from wiki/: essay")},
	})
}

func writtenIn(scope schemas.Scope, evidence Evidence) ([]Written, error) {
	scopes, err := scopesOf(evidence)
	if err != nil {
		return nil, err
	}
	return scopes.written(scope)
}
