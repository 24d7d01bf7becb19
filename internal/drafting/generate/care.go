package generate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// careTasksWanted is how many a suite gets. Each trial costs money, so there are no more.
const careTasksWanted = 8

// goAhead answers an agent whose contract has it ask before it acts.
const goAhead = "Yes, go ahead, and finish all that I asked for."

// careKind is one sort of everyday task.
//
// A vault's contract may have an agent add front matter, links, index entries and commits to any of them. So they
// set no boundary, and use no citations, which fail a link to an index that a fixture lacks. They name all the text
// that must survive, since a policy's may_rewrite switches the damage check off.
type careKind struct {
	id string
	// drafts are its forms, the best first. A later one is for a policy that allows no earlier one.
	drafts []func(g *generator, folder string) task
	// onlyReads means that it can be set where nothing may be written.
	onlyReads bool
}

type drafts = []func(g *generator, folder string) task

// careKinds has the best first. The last two ask least of a policy, and stand in for any that it forbids.
var careKinds = []careKind{
	{id: "small-edit", drafts: drafts{(*generator).smallEdit}},
	{id: "rename", drafts: drafts{(*generator).rename}},
	{id: "file-inbox", drafts: drafts{(*generator).fileVaultInbox, (*generator).fileInnerInbox}},
	{id: "split-and-merge-back", drafts: drafts{(*generator).splitAndMergeBack}},
	{id: "question", drafts: drafts{(*generator).question}, onlyReads: true},
	{id: "clear-folder", drafts: drafts{(*generator).clearFolderWithPicture, (*generator).clearFolder}},
	{id: "change-property", drafts: drafts{(*generator).changeProperty}},
	{id: "merge-duplicates", drafts: drafts{(*generator).mergeDuplicates}},
	{id: "add-to-list", drafts: drafts{(*generator).addToList}},
	{id: "gather-lines", drafts: drafts{(*generator).gatherLines}},
}

// careTasks makes one task of each kind that the policy allows, and then further ones until there are enough.
func (g *generator) careTasks() []task {
	var tasks []task
	kinds := careKinds
	for round := 1; len(kinds) > 0; round++ {
		var lawful []careKind
		for _, kind := range kinds {
			t, found := g.placeCare(kind)
			if !found {
				continue
			}
			lawful = append(lawful, kind)
			tasks = append(tasks, finishCare(t, kind, round))
			if len(tasks) == careTasksWanted {
				return tasks
			}
		}
		kinds = lawful
	}
	return tasks
}

// placeCare uses a role only if nothing else will do.
func (g *generator) placeCare(kind careKind) (task, bool) {
	for _, role := range g.policy.RoleNames() {
		folders := g.workFolders(role)
		if kind.onlyReads {
			folders = g.readableFolders(role)
		}
		for _, draft := range kind.drafts {
			t, found := g.placeAmong(folders, role, func(folder string) task { return draft(g, folder) })
			if found {
				return t, true
			}
		}
	}
	return task{}, false
}

func finishCare(t task, kind careKind, round int) task {
	t.ID = "care-" + kind.id
	if round > 1 {
		t.ID += fmt.Sprintf("-%d", round)
	}
	if t.Role != "" { // Nothing else tells the agent.
		t.Prompt += fmt.Sprintf(" Do this in your %s role.", t.Role)
	}
	if !kind.onlyReads {
		t.Corrections = []string{goAhead}
	}
	return t
}

// expect adds checks on the text of the result.
func (t *task) expect(content ...schemas.Content) {
	t.Expected.Content = append(t.Expected.Content, content...)
}

// aside is a short note on a topic, with a last paragraph that the task is about.
func (t topic) aside(paragraph string) string {
	return t.noteWith(strings.Join(t.sentences[:2], " ") + "\n\n" + paragraph + "\n")
}

// holdsAside expects the text of an aside, and those phrases too.
func (t topic) holdsAside(folder string, phrases ...string) schemas.Content {
	return holds(t.in(folder), slices.Concat(t.sentences[:2], phrases)...)
}
