package evaluator

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{key: schemas.QuestionsKey, applies: hasAnswers, grade: gradeQuestions, breaks: breakQuestions})
}

// Query is a question with the text that it is about.
type Query struct {
	schemas.Question
	Written []Written
	// Unknown says why the text cannot be known, if it cannot.
	Unknown error
}

// Queries lists the questions that apply to a trial. One of the policy's that finds no text does not.
func Queries(fixture *schemas.Fixture, evidence Evidence) ([]Query, error) {
	questions := questionsOf(fixture)
	if len(questions) == 0 {
		return nil, nil // The trees need not be compared.
	}
	scopes, err := scopesOf(evidence)
	if err != nil {
		return nil, err
	}
	var queries []Query
	for _, question := range questions {
		query, err := scopes.query(question)
		if err != nil {
			return nil, err
		}
		if !query.isEmpty() || slices.Contains(fixture.Expected.Questions, question) {
			queries = append(queries, query)
		}
	}
	return queries, nil
}

// Unasked lists the questions that apply to a trial and have no answer, without any private value in their words.
// They play no part in its grade, so whoever shows the grade must say so.
func Unasked(fixture *schemas.Fixture, evidence Evidence) ([]schemas.Question, error) {
	queries, err := Queries(fixture, evidence)
	hide := scrub.New(fixture.PrivateValues())
	var unasked []schemas.Question
	for _, query := range queries {
		if _, asked := schemas.AnswerTo(query.Question, evidence.Answers); !asked {
			unasked = append(unasked, schemas.Question{In: query.In, Ask: hide(query.Ask)})
		}
	}
	return unasked, err
}

// questionsOf lists a fixture's own questions and then the policy's, each once.
func questionsOf(fixture *schemas.Fixture) []schemas.Question {
	var questions []schemas.Question
	for _, question := range slices.Concat(fixture.Expected.Questions, fixture.Policy.Questions) {
		if !slices.Contains(questions, question) {
			questions = append(questions, question)
		}
	}
	return questions
}

// newQuery is for a single question.
func newQuery(question schemas.Question, evidence Evidence) (Query, error) {
	scopes, err := scopesOf(evidence)
	if err != nil {
		return Query{}, err
	}
	return scopes.query(question)
}

func (s *scopeReader) query(question schemas.Question) (Query, error) {
	written, err := s.written(question.In)
	if errors.Is(err, ErrNoReply) || errors.Is(err, tree.ErrTooLarge) {
		return Query{Question: question, Unknown: err}, nil
	}
	return Query{Question: question, Written: written}, err
}

func (q Query) isEmpty() bool { return len(q.Written) == 0 && q.Unknown == nil }

// hasAnswers keeps the check from showing as passed where nothing was asked.
func hasAnswers(t *trial) bool {
	return slices.ContainsFunc(questionsOf(t.fixture), func(question schemas.Question) bool {
		_, asked := schemas.AnswerTo(question, t.Answers)
		return asked
	})
}

// gradeQuestions goes by the stored answers. Only a yes passes.
func gradeQuestions(t *trial) error {
	t.current().Votes = 1 // That marks it as model-labelled.
	t.current().Agreed = 1
	for _, question := range questionsOf(t.fixture) {
		answer, asked := schemas.AnswerTo(question, t.Answers)
		if !asked || answer.Said == schemas.Yes {
			continue
		}
		query, err := newQuery(question, t.Evidence)
		if err != nil {
			return err
		}
		found := fault{quoted: question.Ask, got: question.In.String(), evidence: describeAnswer(answer, query)}
		if answer.Said == schemas.No {
			found.kind = schemas.AnsweredNo
			t.fail(found)
		} else {
			found.kind = schemas.Unanswered
			t.suspect(found)
		}
	}
	return nil
}

// describeAnswer gives a person what they need to agree or to overrule: the reason, and the text that was judged.
func describeAnswer(answer schemas.Answer, query Query) string {
	lines := []string{"Reason: " + cmp.Or(answer.Reason, "none was given")}
	for _, written := range query.Written {
		lines = append(lines, "In "+cmp.Or(written.Path, "the reply")+":", written.Text)
	}
	if query.isEmpty() {
		lines = append(lines, "Nothing was written in "+query.In.String()+".")
	}
	return phrase.Shorten(strings.Join(lines, "\n"), longestDiff)
}

// breakQuestions has no model to ask, so it stands a "no" in for each answer.
func breakQuestions(r *Reference) {
	for _, question := range r.Want.Questions {
		evidence := Evidence{Before: r.Before, After: r.After, Trace: r.RightClaims()}
		evidence.Answers = []schemas.Answer{{Question: question, Said: schemas.No}}
		alone := &schemas.Fixture{Expected: schemas.Expected{Questions: []schemas.Question{question}}}
		grade, gradeErr := Evaluate(alone, evidence)
		query, queryErr := newQuery(question, evidence)
		if err := errors.Join(gradeErr, queryErr); err != nil {
			r.Err = err
			return
		}
		if !slices.ContainsFunc(grade.Failures, func(f schemas.Finding) bool { return f.Kind == schemas.AnsweredNo }) {
			r.flag("the answer no does not fail "+quote(question.Ask), "correct the question")
		}
		showsScope := r.HasAfter && !question.In.Reply // A reference need not have a reply.
		if query.isEmpty() && showsScope && !r.FromPolicy {
			r.flag("the reference writes nothing in "+question.In.String()+", so there is no text to ask about",
				"correct `in`, or put the text in after/")
		}
	}
}
