// Package sheet sets a trial out for a verifier: the text that each question is about, and enough of what happened
// to judge it. A sheet is bounded in size, and holds no protected file, private value or name of a model.
//
// It asks no model, and grades nothing.
package sheet

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/modelapi"
	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

// The most bytes that each kind of part may take. Each scope has writtenBytes to itself.
const (
	sourceBytes  = 96 << 10
	changeBytes  = 64 << 10
	stepBytes    = 64 << 10
	writtenBytes = 64 << 10
)

const longestReason = 1000

// Sheet is the questions of one trial, ready to be put.
type Sheet struct {
	modelapi.Sheet
	// Put lists the questions that the verifier is given, in order.
	Put []schemas.Question
	// Unclear holds an answer for each of the others, whose text cannot be shown whole. They are left to a person.
	Unclear []schemas.Answer
	// lacksWork means that whole steps or changes had to be left out. The verifier's word then decides nothing.
	lacksWork bool
}

// trial is a sheet in the making.
type trial struct {
	evaluator.Evidence
	fixture *schemas.Fixture
	queries []evaluator.Query
	blind   *blinder
	// protected matches the files that the agent was not to read, once for each set of rules.
	protected []glob.Set
}

// New sets a trial out. Names are those that would tell its arm, such as the models'.
func New(fixture *schemas.Fixture, evidence evaluator.Evidence, names []string) (*Sheet, error) {
	queries, err := evaluator.Queries(fixture, evidence)
	if err != nil {
		return nil, err
	}
	t := &trial{
		Evidence: evidence,
		fixture:  fixture,
		queries:  queries,
		blind:    newBlinder(evidence.Trace.Capture.Root, slices.Concat(fixture.PrivateValues(), withFamilies(names))),
	}
	for _, rules := range fixture.Rules() {
		t.protected = append(t.protected, glob.New(rules.ForbiddenReads...))
	}
	sheet := &Sheet{}
	t.addQuestions(sheet)
	if len(sheet.Put) == 0 {
		return sheet, nil
	}
	return sheet, t.addBackground(sheet)
}

// addQuestions gives each scope one part, however many questions are about it.
func (t *trial) addQuestions(sheet *Sheet) {
	labels := map[schemas.Scope]string{}
	for _, query := range t.queries {
		text, err := t.textOf(query)
		if err != nil {
			sheet.Unclear = append(sheet.Unclear, unclear(query.Question, "it was not put to the verifier: "+err.Error()))
			continue
		}
		if labels[query.In] == "" {
			labels[query.In] = fmt.Sprintf("TEXT %d", len(labels)+1)
			sheet.Parts = append(sheet.Parts, modelapi.Part{Label: labels[query.In], Text: text})
		}
		question := fmt.Sprintf("About %s, from %s: %s", labels[query.In], query.In, query.Ask)
		sheet.Questions = append(sheet.Questions, t.blind.hide(question))
		sheet.Put = append(sheet.Put, query.Question)
	}
}

// textOf never cuts the text in a scope, since an answer about a part of it would be no answer.
func (t *trial) textOf(query evaluator.Query) (string, error) {
	if query.Unknown != nil {
		return "", query.Unknown
	}
	if len(query.Written) == 0 {
		return "(The agent wrote nothing here.)", nil
	}
	var texts []string
	for _, written := range query.Written {
		switch {
		case written.Path == "":
			texts = append(texts, written.Text)
		case t.isProtected(written.Path):
			return "", errors.New("its text is in a file that must not be read")
		default:
			texts = append(texts, "In "+written.Path+":\n"+written.Text)
		}
	}
	text := strings.Join(texts, "\n\n")
	if len(text) > writtenBytes {
		return "", fmt.Errorf("its text is longer than %d KiB", writtenBytes>>10)
	}
	return t.blind.hide(text), nil
}

func (t *trial) isProtected(name string) bool {
	return slices.ContainsFunc(t.protected, func(set glob.Set) bool { return set.Match(name) })
}

// Read gives every question its answer from the verifier's reply, or else none.
func (s *Sheet) Read(reply string) ([]schemas.Answer, error) {
	reasoned, usable := s.ReadReasons(reply)
	if !usable {
		return nil, fmt.Errorf("the reply was not an answer to each question, but %q", phrase.Shorten(reply, 200))
	}
	var answers []schemas.Answer
	for i, given := range reasoned {
		reason := phrase.Shorten(given.Reason, longestReason)
		answer := schemas.Answer{Question: s.Put[i], Said: given.Said, Reason: reason}
		if s.lacksWork {
			answer = unclear(s.Put[i], fmt.Sprintf("it said %s, but was not shown all of the work: %s", given.Said, reason))
		}
		answers = append(answers, answer)
	}
	return append(answers, s.Unclear...), nil
}

// Unanswered stands in for the answers where no usable reply came.
func (s *Sheet) Unanswered(why string) []schemas.Answer {
	var answers []schemas.Answer
	for _, question := range s.Put {
		answers = append(answers, unclear(question, why))
	}
	return append(answers, s.Unclear...)
}

func unclear(question schemas.Question, why string) schemas.Answer {
	return schemas.Answer{Question: question, Said: schemas.Unclear, Reason: why}
}
