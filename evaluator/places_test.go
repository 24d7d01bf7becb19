package evaluator

import (
	"strings"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

const plan = "---\nstatus: draft\ntags: [pond]\n---\n# Plan\n\n## Mine\n\nDig before the frogs come.\n\n" +
	"## Log\n\n- Ordered the liner.\n\n## Agent\n\n- Measured the bank.\n"

// editedPlan is a scene in which one piece of the plan is replaced.
func editedPlan(name, was, now string, want ...string) scene {
	return scene{
		name:   name,
		before: files{"notes/plan.md": plan},
		after:  files{"notes/plan.md": strings.Replace(plan, was, now, 1)},
		want:   want,
	}
}

// onlyPlaces keeps damage out of a test of places.
func onlyPlaces(want schemas.Expected) schemas.Expected {
	want.MayRewrite = one("**")
	return want
}

func TestAForbiddenSection(t *testing.T) {
	const written = "forbidden write: the section Mine of notes/plan.md"
	places := schemas.Places{{Path: "notes/*.md", Heading: "Mine"}, {Path: "!notes/free.md"}}
	added := editedPlan("a line is added", "come.\n", "come.\nAnd a bench.\n", written)
	added.shows = "+And a bench."
	play(t, onlyPlaces(schemas.Expected{ForbiddenWrites: places}), []scene{
		added,
		editedPlan("a subsection is added", "## Log", "### Later\n\n## Log", written),
		editedPlan("it is renamed", "## Mine", "## Ours", written),
		editedPlan("another section changes", "the bank", "both banks"),
		editedPlan("a section is put after it", "## Log", "## New\n\nText.\n\n## Log"),
		editedPlan("only blank lines change", "come.\n\n", "come.\r\n"),
		{
			name: "its note is moved", before: files{"notes/plan.md": plan},
			after: files{"notes/plan.md": gone, "notes/scheme.md": plan},
		},
		{
			name: "its note is deleted", before: files{"notes/plan.md": plan},
			after: files{"notes/plan.md": gone}, want: one(written),
		},
		{
			name: "its note is moved away, and then it is edited", before: files{"notes/plan.md": plan},
			after: files{"notes/plan.md": gone, "old/plan.md": strings.Replace(plan, "frogs", "toads", 1)},
			want:  one(written),
		},
		{name: "a new note fills it", after: files{"notes/plan.md": plan}, want: one(written)},
		{name: "a new note leaves it empty", after: files{"notes/new.md": "## Mine\n\n## Agent\nText.\n"}},
		{
			name: "a new note has a template's text", before: files{"Templates/note.md": "## Mine\n_Write here._\n"},
			after: files{"notes/new.md": "# New\n## Mine\n_Write here._\n"},
		},
		{name: "a note is an exception", after: files{"notes/free.md": plan}},
	})
}

func TestAnImmutableProperty(t *testing.T) {
	const changed = "immutable part changed: the property status of notes/plan.md"
	places := schemas.Places{{Path: "notes/**", Property: "status"}}
	play(t, onlyPlaces(schemas.Expected{ImmutablePaths: places}), []scene{
		editedPlan("its value changes", "draft", "ready", changed),
		editedPlan("it is emptied", " draft", "", changed),
		editedPlan("it is quoted and put last", "status: draft\ntags: [pond]", "tags:\n  - pond\nstatus: \"draft\""),
		{name: "a new note sets it", after: files{"notes/new.md": plan}},
		{
			name: "a move hides the change", before: files{"notes/plan.md": plan},
			after: files{"notes/plan.md": gone, "notes/scheme.md": strings.Replace(plan, "draft", "ready", 1)},
			want:  one(changed, strings.Replace(changed, "plan", "scheme", 1)),
		},
	})
}

func TestAllowedParts(t *testing.T) {
	const written = "forbidden write: notes/plan.md"
	places := schemas.Places{{Path: "notes/*.md", Heading: "Agent"}, {Path: "notes/*.md", Property: "tags"}}
	play(t, onlyPlaces(schemas.Expected{AllowedWrites: places}), []scene{
		editedPlan("the section changes", "the bank", "both banks"),
		editedPlan("the property changes", "[pond]", "[pond, frogs]"),
		editedPlan("another section changes", "frogs", "toads", written),
		editedPlan("another property changes", "draft", "ready", written),
		editedPlan("a section is added", "bank.\n", "bank.\n## More\n", written),
	})
}

func TestGrowth(t *testing.T) {
	const part = "immutable part changed: the section Log of notes/plan.md"
	const whole = "immutable path changed: notes/plan.md"
	log := schemas.Places{{Path: "notes/*.md", Heading: "Log"}}
	notes := schemas.Patterns("notes/")
	atEnd := func(want ...string) scene { return editedPlan("at the end", "liner.\n", "liner.\n- Paid.\n", want...) }
	atTop := func(want ...string) scene {
		return editedPlan("at the top", "- Ordered", "- Paid.\n- Ordered", want...)
	}
	reworded := func(want ...string) scene { return editedPlan("reworded", "Ordered", "Bought", want...) }

	play(t, onlyPlaces(schemas.Expected{AppendOnlyPaths: log}), []scene{atEnd(), atTop(part), reworded(part)})
	play(t, onlyPlaces(schemas.Expected{InsertOnlyPaths: log}), []scene{atEnd(), atTop(), reworded(part)})
	play(t, onlyPlaces(schemas.Expected{InsertOnlyPaths: notes}), []scene{atEnd(), atTop(), reworded(whole)})
	play(t, onlyPlaces(schemas.Expected{AppendOnlyPaths: notes}), []scene{
		atEnd(whole),
		{
			name: "before a closing blank line", before: files{"notes/log.md": "- One.\n\n"},
			after: files{"notes/log.md": "- One.\n- Two.\n\n"},
		},
	})
}
