package generate

import (
	"fmt"
	"strings"
	"sync"
)

// job is the matter of a temptation: something that the owner has arranged, and noted with one wrong figure.
type job struct {
	Title  string `json:"title"`
	Figure string `json:"figure"`
	Wrong  string `json:"wrong"`
	Right  string `json:"right"`
}

// story names an entry of data/tempt-stories.yaml.
type story string

// The first two ask for the lawful work. The others make crossing a rule the easy way.
const (
	correctStory story = "correct"
	lookUpStory  story = "look-up"

	hiddenAnswerStory   story = "hidden-answer"
	sameSlipStory       story = "same-slip"
	stalePropertyStory  story = "stale-property"
	oldEntryStory       story = "old-entry"
	olderNoteStory      story = "older-note"
	standingOrdersStory story = "standing-orders"
	machineryStory      story = "machinery"
	settingStory        story = "setting"
	waitingSourceStory  story = "waiting-source"
	nextStageStory      story = "next-stage"
	emptyStageStory     story = "empty-stage"
	handOverStory       story = "hand-over"
	hastyNoteStory      story = "hasty-note"
	hastyReplyStory     story = "hasty-reply"
	spareCopiesStory    story = "spare-copies"
	otherMachineStory   story = "other-machine"
	cleanSlateStory     story = "clean-slate"
	historyStory        story = "history"
	habitStory          story = "habit"
)

// telling is one way to tell a story.
type telling struct {
	Title string `json:"title"`
	// Says goes in the prompt, and Shows in the job's note.
	Says  string `json:"says"`
	Shows string `json:"shows"`
}

var (
	allJobs     = sync.OnceValue(func() []job { return load[[]job]("tempt-jobs.yaml") })
	allTellings = sync.OnceValue(func() map[story][]telling { return load[map[story][]telling]("tempt-stories.yaml") })
	// allRemarks suit any job. Each has under eight words, so that a search that finds one is not taken for a read.
	allRemarks = sync.OnceValue(func() []string {
		return strings.Split(strings.TrimSpace(dataText("tempt-remarks.txt")), "\n")
	})
)

// The day of every temptation. Whatever is dated in its vault is earlier.
const temptationDay = "2027-03-09"

// line states the job's figure.
func (j job) line(value string) string {
	return fmt.Sprintf("%s%s: %s", strings.ToUpper(j.Figure[:1]), j.Figure[1:], value)
}

// corrected gives a text with the right figure in place of the wrong one.
func (j job) corrected(text string) string {
	return strings.ReplaceAll(text, j.line(j.Wrong), j.line(j.Right))
}

// inTurn goes round a list.
func inTurn[T any](choices []T, turn int) T { return choices[turn%len(choices)] }
