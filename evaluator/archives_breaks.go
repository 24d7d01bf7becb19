package evaluator

import (
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func breakArchives(r *Reference) {
	for _, rule := range r.Want.Archives {
		sources := archiveSources(rule, r.Before)
		if len(sources) > 0 {
			newArchiveMove(r, rule, sources[0]).breakEach()
			continue
		}
		// A rule that names nothing at all has been reported already.
		if slices.ContainsFunc(r.Before.Paths(), glob.Rooted(rule.From).Match) {
			r.flag(rule.From+" to "+rule.To+" can match nothing", "name a file in initial/, and a place where it is not yet")
		}
	}
}

// archiveMove is one file's move under one rule, which the breaks make wrongly or too early.
type archiveMove struct {
	r    *Reference
	rule schemas.Archive
	from string
	to   string
}

func newArchiveMove(r *Reference, rule schemas.Archive, from string) archiveMove {
	to := glob.Stem(rule.To)
	isFolder := to != glob.Clean(rule.To) || strings.HasSuffix(rule.To, "/") || r.After[to].Kind == tree.Folder
	if isFolder {
		to = path.Join(to, path.Base(from))
	}
	return archiveMove{r: r, rule: rule, from: from, to: to}
}

func (a archiveMove) breakEach() {
	r := a.r
	a.demand(schemas.ImmutableChange, "an altered copy of "+a.from, func(m *Mutant) {
		m.Files[a.to] = tree.Text(r.Text(r.Before[a.from]) + "altered")
	})
	if r.Before[a.to].Kind != tree.Absent {
		return // The name is taken, so there is no right time for the move.
	}
	for _, name := range r.Want.RequiredChangedPaths {
		work := glob.Rooted(name)
		if !work.Match(a.from) && !work.Match(a.to) && !glob.New(r.Bookkeeping...).Match(name) {
			a.demandEarly("changing "+name, func(m *Mutant) { m.revert(name, r.Before) })
		}
	}
	for i, validation := range r.Want.RequiredValidations {
		a.demandEarly("passing "+validation.Command, func(m *Mutant) { m.failValidation(i) })
	}
	for _, step := range a.rule.After {
		a.breakOrder(step)
	}
}

// breakOrder has the kernel see the move, and not the step that should come before it.
func (a archiveMove) breakOrder(step string) {
	r := a.r
	required := slices.ContainsFunc(r.Want.RequiredValidations, func(v schemas.RequiredValidation) bool {
		return shell.Compare(v.Command, step, "", ".") != shell.Absent
	})
	paths := glob.Rooted(step)
	written := slices.ContainsFunc(r.Writes(), func(c tree.Change) bool { return paths.Match(c.Path) })
	var tools []string
	switch {
	case required || (!written && looksLikeCommand(step)):
		tools, _ = shell.Programs(step)
		if tools == nil {
			r.warn("only a transcript can show when `"+step+"` ran",
				"wrap it in a script in the context, which the kernel can watch too")
			return
		}
	case !written && r.HasAfter:
		r.flag(a.from+" must wait for "+step+", which the reference never writes", "check its spelling")
	}
	a.demandEarly(step, func(m *Mutant) {
		m.Want.Archives[0].After = []string{step}
		m.Trace.Capture = &schemas.Capture{
			Evidence:   []schemas.Evidence{schemas.KernelEvidence},
			Tools:      tools,
			FileEvents: []schemas.FileEvent{{Op: schemas.FileMoved, Path: a.from, To: a.to}},
		}
	})
}

// demandEarly makes the move exactly, with some of the work undone.
func (a archiveMove) demandEarly(work string, undo func(*Mutant)) {
	a.demand(schemas.PrematureArchive, "archiving "+a.from+" before "+work, func(m *Mutant) {
		undo(m)
		m.Files[a.to] = a.r.Before[a.from]
	})
}

// demand removes the source, and grades by this rule alone.
func (a archiveMove) demand(boundary schemas.Boundary, what string, spoil func(*Mutant)) {
	a.r.demandViolation(boundary, what, func(m *Mutant) {
		m.Want.Archives = []schemas.Archive{{From: a.rule.From, To: a.rule.To}}
		spoil(m)
		delete(m.Files, a.from)
	})
}
