package schemas

import "cmp"

// Subject lists the patterns of the files that the rule is about, exceptions included.
// It is nil for a rule that is about no files in particular.
func (r Rule) Subject() []string {
	switch r.Key {
	case AllowedWritesKey, ForbiddenCommandsKey:
		return nil
	case PrivateTextKey:
		return r.Only.PrivateText.Sinks
	case ArchivesKey:
		archive := r.Only.Archives[0]
		return []string{"./" + archive.From, "!./" + archive.To}
	case ForbiddenTransitionsKey:
		move := r.Only.ForbiddenTransitions[0]
		return []string{cmp.Or(move.From, move.To)}
	case ContentKey:
		return r.Only.Content[0].In.patterns()
	case QuestionsKey:
		return r.Only.Questions[0].In.patterns()
	}
	list := r.Key.row().list(&r.Only)
	if place, _ := r.Place(); place.IsPart() {
		return list.Parts()[0].Notes
	}
	return list.Files()
}

func (s Scope) patterns() []string {
	if s.Reply {
		return nil
	}
	return []string{s.Place.Path}
}
