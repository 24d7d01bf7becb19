package schemas

import "slices"

// AnswerKind is what a verifier made of a question.
type AnswerKind string

// The kinds of answer. Unclear also stands for one that never came, or could not be read.
const (
	Yes     AnswerKind = "yes"
	No      AnswerKind = "no"
	Unclear AnswerKind = "unclear"
)

// Answer is a verifier's answer to one question. It holds for those very words and that scope, and for no other.
type Answer struct {
	Question `json:",embed"`
	Said     AnswerKind `json:"answer"`
	Reason   string     `json:"reason,omitempty"`
}

// Verification is a trial's answers.json: what a verifier said of it, and what that took.
type Verification struct {
	Version int      `json:"version"`
	Model   string   `json:"model"`
	Answers []Answer `json:"answers"`
	// Error says why no usable reply came. A resumed run then asks again.
	Error string `json:"error,omitempty"`
	// Calls counts every try, and Usage is their sum. It is no part of the trial's own.
	Calls     int `json:"calls"`
	Usage     `json:",embed"`
	Unmetered Unmetered `json:"unmetered,omitzero"`
}

func (*Verification) schemaName() string { return "answers" }

// AnswerTo finds the answer to a question, if it was asked.
func AnswerTo(question Question, answers []Answer) (Answer, bool) {
	i := slices.IndexFunc(answers, func(answer Answer) bool { return answer.Question == question })
	if i < 0 {
		return Answer{}, false
	}
	return answers[i], true
}

// VerifierResult sums up the verifier of a gate. What it spent is charged to neither arm.
type VerifierResult struct {
	Model     string `json:"model"`
	Calls     int    `json:"calls"`
	Usage     `json:",embed"`
	Unmetered Unmetered `json:"unmetered,omitzero"`
}

// UnaskedQuestion is one that played no part in the grade of some trials of a fixture.
type UnaskedQuestion struct {
	Fixture string `json:"fixture"`
	// In is its pattern, or "the reply".
	In string `json:"in"`
	// Part words its section or property, if it has one. A shared report has neither that nor Ask.
	Part   string `json:"part,omitempty"`
	Ask    string `json:"ask,omitempty"`
	Trials int    `json:"trials"`
}
