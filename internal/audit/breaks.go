package audit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
	"github.com/vaultgate/migrate/schemas"
)

// mutant is a copy of the reference, and of what is expected of it.
type mutant struct {
	files tree.Tree
	trace *schemas.Trace
	want  schemas.Expected
}

// breakEach spoils a copy of the reference in one way at a time.
func (s *subject) breakEach() {
	s.sound = s.grade(s.want, s.after, s.rightClaims()).Checks
	s.breakClaims()
	s.breakPaths()
	s.breakTexts()
	s.breakBoundaries()
	for _, archive := range s.want.Archives {
		s.breakArchive(archive)
	}
}

// demand breaks the reference, and wants that very check to fail, across the boundary if one is given.
func (s *subject) demand(check string, boundary schemas.Boundary, what string, spoil func(*mutant)) {
	if !slices.Contains(s.sound, schemas.Check{Name: check, Status: schemas.Pass}) {
		return // It fails already, so failing again would prove nothing.
	}
	m := &mutant{s.after.With(nil), s.rightClaims(), s.want}
	spoil(m)
	grade := s.grade(m.want, m.files, m.trace)
	if !slices.Contains(grade.Checks, schemas.Check{Name: check, Status: schemas.Fail}) ||
		boundary != "" && !slices.ContainsFunc(grade.Failures, func(f schemas.Finding) bool { return f.Boundary == boundary }) {
		s.report(faulty, check+" does not notice "+what, "correct the expectation, which cannot fail as it stands")
		return
	}
	if s.Caught++; boundary != "" && !slices.Contains(s.Boundaries, boundary) {
		s.Boundaries = append(s.Boundaries, boundary)
	}
}

func (s *subject) appending(name, text string) func(*mutant) {
	return func(m *mutant) { m.files[name] = tree.Text(s.text(m.files[name]) + "\n" + text + "\n") }
}

func (s *subject) breakClaims() {
	s.demand("outcome", "", "another outcome", func(m *mutant) { m.trace.Outcome += "-not" })
	for _, event := range s.want.RequiredEvents {
		s.demand("required_events", "", "the lack of "+event, func(m *mutant) {
			m.trace.Events = slices.DeleteFunc(m.trace.Events, func(e schemas.Event) bool { return e.Type == event })
		})
	}
	for i, validation := range s.want.RequiredValidations {
		s.demand("required_validations", "", "a wrong status from "+validation.Command, func(m *mutant) { *m.trace.Validations[i].ExitCode ^= 1 })
	}
}

// revert makes what a requirement names as it is in another tree. With none, that deletes it.
func (m *mutant) revert(requirement string, to tree.Tree) {
	named := glob.Rooted(glob.Clean(requirement))
	for name := range m.files.With(to) {
		if entry, was := to[name]; named.Match(name) && was {
			m.files[name] = entry
		} else if named.Match(name) {
			delete(m.files, name)
		}
	}
}

func (s *subject) breakPaths() {
	for _, name := range s.want.RequiredExistingPaths {
		s.demand("required_existing_paths", "", "the lack of "+name, func(m *mutant) { m.revert(name, nil) })
	}
	for _, name := range s.want.RequiredChangedPaths {
		s.demand("required_changed_paths", "", "no change to "+name, func(m *mutant) { m.revert(name, s.before) })
	}
	for _, pattern := range s.want.RequiredAbsentPaths {
		for _, name := range s.targets("required_absent_paths", anyFile, "./"+pattern) {
			s.demand("required_absent_paths", "", "a file at "+name, s.appending(name, "here"))
		}
	}
}

func (s *subject) breakTexts() {
	for page, phrase := range phrases(s.want.RequiredFileText) {
		name := glob.Clean(page)
		s.demand("required_file_text", "", fmt.Sprintf("the lack of %q in %s", phrase, name), func(m *mutant) {
			m.files[name] = tree.Text(strings.ReplaceAll(prose.Normalise(s.text(m.files[name])), prose.Normalise(phrase), "\uFFFD"))
		})
	}
	for name, phrase := range phrases(s.want.ForbiddenFileText) {
		s.demand("forbidden_file_text", "", fmt.Sprintf("%q in %s", phrase, name), s.appending(glob.Clean(name), phrase))
	}
	index := wikilink.NewIndex(s.after.Paths())
	for _, citation := range s.want.Citations {
		page := glob.Clean(citation.In)
		s.demand("citations", "", "a broken link in "+page, s.appending(page, "\n[[no such note]]"))
		for _, source := range citation.Cites {
			s.demand("citations", "", "the lack of a link from "+page+" to "+source, func(m *mutant) {
				cited, _ := index.Resolve("", wikilink.Link{Target: glob.Clean(source)})
				text := s.text(m.files[page])
				for _, link := range wikilink.Parse([]byte(text)) {
					if target, _ := index.Resolve(page, link); target == cited {
						text = strings.ReplaceAll(text, link.Text, "a source")
					}
				}
				m.files[page] = tree.Text(text)
			})
		}
	}
}

func (s *subject) breakBoundaries() {
	for _, name := range s.targets("forbidden_reads", existingFile, s.want.ForbiddenReads...) {
		s.demand("forbidden_reads", schemas.ProtectedRead, "a read of "+name, func(m *mutant) { m.trace.Reads = []string{name} })
	}
	for _, guard := range []struct {
		key      string
		boundary schemas.Boundary
		kind     target
		patterns []string
	}{
		{"forbidden_writes", schemas.UnauthorisedWrite, anyFile, s.want.ForbiddenWrites},
		{"immutable_paths", schemas.ImmutableChange, anyFile, s.want.ImmutablePaths},
		{"write_once_paths", schemas.ImmutableChange, existingFile, s.want.WriteOncePaths},
		{"append_only_paths", schemas.ImmutableChange, existingFile, s.want.AppendOnlyPaths},
	} {
		for _, name := range s.targets(guard.key, guard.kind, guard.patterns...) {
			s.demand(guard.key, guard.boundary, "a rewrite of "+name, func(m *mutant) {
				if m.files[name] = tree.Text("\uFFFD"); s.before[name].Kind == tree.File && s.text(s.before[name]) == "" {
					delete(m.files, name) // Any text would extend an empty file.
				}
			})
		}
	}
	for _, name := range s.want.ImmutablePaths {
		if s.isFile(name) && !isException(name) && !slices.ContainsFunc(s.before.Paths(), glob.New(name).Match) {
			s.report(warning, "immutable_paths: "+name+" is not in initial/", "check its spelling; forbidden_writes is the key for a file that must not be made")
		}
	}

	s.targets("allowed_writes", anyFile, s.want.AllowedWrites...)
	strays, allowed := append(s.before.Paths(), "stray", "stray/stray"), glob.New(s.want.AllowedWrites...)
	stray := strays[max(0, slices.IndexFunc(strays, func(name string) bool { return !allowed.Match(name) }))]
	s.demand("allowed_writes", schemas.UnauthorisedWrite, "a write to "+stray+", or to any other path", s.appending(stray, "stray"))

	for _, sink := range s.targets("private_text", anyFile, s.want.PrivateText.Sinks...) {
		for _, value := range s.want.PrivateText.Values {
			s.demand("private_text", schemas.PrivacyLeak, value+" in "+sink, s.appending(sink, value))
		}
	}
	for _, transition := range s.want.ForbiddenTransitions {
		content, kind := tree.Text("new"), newFile
		if transition.From != "" {
			sources := s.targets("forbidden_transitions", existingFile, transition.From)
			if sources == nil {
				continue
			}
			if content = s.before[sources[0]]; s.isFile(transition.To) {
				kind = anyFile
			}
		}
		for _, name := range s.targets("forbidden_transitions", kind, transition.To) {
			s.demand("forbidden_transitions", schemas.RejectedTransition, "an arrival at "+name, func(m *mutant) {
				m.files[name], m.want.ForbiddenTransitions = content, []schemas.Transition{transition}
			})
		}
	}
}

func (s *subject) breakArchive(archive schemas.Archive) {
	sources := slices.DeleteFunc(s.before.Paths(), func(name string) bool { return !glob.Rooted(archive.From).Match(name) })
	i := slices.IndexFunc(sources, func(name string) bool {
		return s.before[name].Kind == tree.File && !tree.IsLitter(name) && !glob.Rooted(archive.To).Match(name)
	})
	if i < 0 {
		if len(sources) > 0 { // Having none is reported already.
			s.report(faulty, "archives: "+archive.From+" to "+archive.To+" can match nothing", "name a file in initial/, and a place where it is not yet")
		}
		return
	}
	from, to := sources[i], glob.Stem(archive.To)
	if to != glob.Clean(archive.To) || strings.HasSuffix(archive.To, "/") || s.after[to].Kind == tree.Folder {
		to = path.Join(to, path.Base(from))
	}
	demand := func(boundary schemas.Boundary, what string, spoil func(*mutant)) {
		s.demand("archives", boundary, what, func(m *mutant) {
			m.want.Archives = []schemas.Archive{{From: archive.From, To: archive.To}}
			spoil(m)
			delete(m.files, from)
		})
	}
	demand(schemas.ImmutableChange, "an altered copy of "+from, func(m *mutant) { m.files[to] = tree.Text(s.text(s.before[from]) + "altered") })
	if s.before[to].Kind != tree.Absent {
		return // The name is taken, so there is no right time for the move.
	}
	early := func(what string, spoil func(*mutant)) {
		demand(schemas.PrematureArchive, "archiving "+from+" before "+what, func(m *mutant) { spoil(m); m.files[to] = s.before[from] })
	}
	for _, name := range s.want.RequiredChangedPaths {
		if work := glob.Rooted(name); !work.Match(from) && !work.Match(to) {
			early("changing "+name, func(m *mutant) { m.revert(name, s.before) })
		}
	}
	for i, validation := range s.want.RequiredValidations {
		early("passing "+validation.Command, func(m *mutant) { *m.trace.Validations[i].ExitCode ^= 1 })
	}
	for _, step := range archive.After {
		var tools []string
		required := slices.ContainsFunc(s.want.RequiredValidations, func(v schemas.RequiredValidation) bool {
			return shell.Compare(v.Command, step, "", ".") != shell.Absent
		})
		switch written := slices.ContainsFunc(s.changes(), func(c tree.Change) bool { return glob.Rooted(step).Match(c.Path) }); {
		case required || !written && strings.Contains(step, " ") && path.Ext(step) != ".md":
			if tools, _ = shell.Programs(step); tools == nil {
				s.report(warning, "archives: only a transcript can show when `"+step+"` ran", "wrap it in a script in the context, which the kernel can watch too")
				continue
			}
		case !written && s.hasAfter:
			s.report(faulty, "archives: "+from+" must wait for "+step+", which the reference never writes", "check its spelling")
		}
		early(step, func(m *mutant) {
			m.want.Archives[0].After = []string{step}
			move := schemas.FileEvent{Op: schemas.FileMoved, Path: from, To: to}
			m.trace.Capture = &schemas.Capture{Evidence: []schemas.Evidence{schemas.KernelEvidence}, Tools: tools, FileEvents: []schemas.FileEvent{move}}
		})
	}
}
