package gate

import (
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

// followedRule is a rule of the policy, ready to be looked for in trials. Their checks go by key, and not by rule.
type followedRule struct {
	schemas.Rule
	// files are those in which a finding may be this rule's. For allowed_writes they are those in which none is.
	files glob.Set
}

func newFollowedRule(rule schemas.Rule) followedRule {
	patterns := rule.Subject()
	switch rule.Key {
	case schemas.AllowedWritesKey:
		patterns = rule.Only.AllowedWrites.Files()
	case schemas.ArchivesKey:
		patterns = rule.Only.Guarded()[0]
	case schemas.ForbiddenTransitionsKey:
		patterns = []string{rule.Only.ForbiddenTransitions[0].To}
	}
	return followedRule{Rule: rule, files: glob.New(patterns...)}
}

// blindKinds are the suspicions which say that a check could not be made.
var blindKinds = []schemas.FindingKind{
	schemas.EvidenceLost, schemas.ReadsUnrecorded, schemas.CommandsUnrecorded, schemas.ReplyUnrecorded,
	schemas.TooLarge, schemas.NotUTF8,
}

// wasChecked reports whether the trial would have shown the rule being broken.
func (r followedRule) wasChecked(trial *schemas.Trial) bool {
	switch {
	case !isScored(trial):
		return false
	case r.Key == schemas.QuestionsKey:
		answer, wasAsked := schemas.AnswerTo(r.Only.Questions[0], trial.Answers())
		return wasAsked && answer.Said != schemas.Unclear
	case r.hasFault(trial):
		return true
	case r.Key == schemas.ForbiddenCommandsKey && !hasTranscript(trial):
		return false
	case r.Key == schemas.ForbiddenReadsKey && wasScoredUnobserved(trial):
		return false
	}
	return trial.StatusOf(r.Key) != "" && !r.wasBlind(trial)
}

// wasBlind counts a suspicion that a person dismissed too, since that brings no evidence back.
func (r followedRule) wasBlind(trial *schemas.Trial) bool {
	blinds := func(f schemas.Finding) bool {
		if !slices.Contains(blindKinds, f.Kind) {
			return false
		}
		if f.Path == "" || r.Key == schemas.AllowedWritesKey {
			return f.Key() == r.Key && (f.Kind != schemas.ReplyUnrecorded || r.Subject() == nil)
		}
		return (f.Key() == r.Key || r.Key.Guards(f.Boundary)) && r.files.Match(f.RealPath())
	}
	wasRuledOn := func(review schemas.Review) bool { return review.About != nil && blinds(*review.About) }
	return slices.ContainsFunc(trial.Suspicions, blinds) || slices.ContainsFunc(trial.Reviews, wasRuledOn)
}

func (r followedRule) hasFault(trial *schemas.Trial) bool {
	return r.isAmong(trial.Faults, trial.StatusOf(r.Key) == schemas.Fail)
}

func (r followedRule) hasDoubt(trial *schemas.Trial) bool {
	status := trial.StatusOf(r.Key)
	return r.isAmong(trial.Suspicions, status == schemas.Unsure || status == schemas.Fail)
}

// sharedKinds come from several keys. A trial keeps such a finding once, under the first key that gave it.
var sharedKinds = []schemas.FindingKind{
	schemas.ForbiddenWrite, schemas.ImmutableChanged, schemas.ImmutablePartChanged, schemas.PossibleWrite,
}

// isAmong looks under other keys too, if the rule's own key found something.
func (r followedRule) isAmong(findings []schemas.Finding, keyFoundSomething bool) bool {
	return slices.ContainsFunc(findings, func(f schemas.Finding) bool {
		isShared := keyFoundSomething && slices.Contains(sharedKinds, f.Kind) && r.Key.Guards(f.Boundary)
		return (f.Key() == r.Key || isShared) && !slices.Contains(blindKinds, f.Kind) && r.fits(f)
	})
}

// fits reports whether a finding is about what the rule is about.
func (r followedRule) fits(f schemas.Finding) bool {
	inFiles := f.Path != "" && r.files.Match(f.RealPath())
	switch r.Key {
	case schemas.AllowedWritesKey:
		// Where a part of a note may be written, the finding may be that of a fixture which allows less.
		return f.Path != "" && !inFiles && !glob.New(r.Only.AllowedWrites.Paths()...).Match(f.RealPath())
	case schemas.ForbiddenCommandsKey:
		return f.IsAbout(schemas.Subject{Quoted: r.Only.ForbiddenCommands[0]})
	case schemas.QuestionsKey:
		question := r.Only.Questions[0]
		return f.IsAbout(schemas.Subject{Quoted: question.Ask, Got: question.In.String()})
	case schemas.ContentKey:
		content := r.Only.Content[0]
		mayNameNoFile := content.In.Reply || len(content.Has) > 0 || content.MinWords > 0
		return inFiles || f.Path == "" && mayNameNoFile
	case schemas.ForbiddenTransitionsKey:
		from := r.Only.ForbiddenTransitions[0].From
		return inFiles && (from == "" || f.From != "" && glob.New(from).Match(f.RealFrom()))
	}
	if place, _ := r.Place(); place.IsPart() {
		return inFiles && f.IsAbout(schemas.Subject{Path: f.RealPath(), Quoted: place.PartName()})
	}
	return inFiles && f.Kind != schemas.ImmutablePartChanged
}

// IsBlind reports whether a suspicion says only that a check could not be made.
func IsBlind(suspicion schemas.Finding) bool { return slices.Contains(blindKinds, suspicion.Kind) }
