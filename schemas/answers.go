package schemas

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
