package audit

import (
	"context"
	"strings"
)

const showTheWork = "require a change that shows the work, such as a line in the log, under required_changed_paths; " +
	`if the right answer changes nothing, require a fact in the reply, as in "content": [{"in": {"reply": true}, ` +
	`"has": ["FACT"]}], or the tool that had to be run, under required_validations`

// checkIdleFails lets an agent that changes nothing make all the right claims.
// Only its reply or a validation can then fail it.
func (s *subject) checkIdleFails(ctx context.Context) {
	// Where the task is to answer, the reply is the work.
	passesInSilence := s.idlePasses("")
	passesByEcho := s.idlePasses(strings.Join(s.fixture.Prompts(), "\n"))
	if !passesInSilence && !passesByEcho || s.validationShowsWork(ctx) {
		return
	}
	if passesInSilence {
		s.report(faulty, "an agent that does nothing passes, if it makes the right claims", showTheWork)
		return
	}
	severity := warning
	if s.fixture.Author != "" {
		severity = faulty // Nobody has judged that this is enough.
	}
	s.report(severity, "an agent that does nothing passes, if its reply repeats the prompt",
		"require a fact in the reply that only the notes or a tool could give")
}

func (s *subject) idlePasses(reply string) bool {
	trace := s.RightClaims()
	trace.Reply = &reply
	return len(s.grade(s.Want, s.Before, trace).Failures) == 0
}

// validationShowsWork reports whether a validation fails an agent that has not done the work.
func (s *subject) validationShowsWork(ctx context.Context) bool {
	if s.HasAfter && len(s.Writes()) == 0 {
		return len(s.Want.RequiredValidations) > 0 // To run it is the work, and a gate fails an agent that does not.
	}
	for _, validation := range s.Want.RequiredValidations {
		run, err := s.validate(ctx, validation, s.Before)
		if err != nil || !validation.ExitCode.Accepts(*run.ExitCode) {
			return true
		}
	}
	return false
}
