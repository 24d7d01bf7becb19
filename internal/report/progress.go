package report

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// A terminal's commands.
const (
	eraseLine   = "\r\x1b[K"
	wrappingOff = "\x1b[?7l"
	wrappingOn  = "\x1b[?7h"
)

// withoutRuleMark is for the failure that an A/B test expects of its baseline, which is no sign of a broken run.
var withoutRuleMark = mark{Word: "missed without the rule", Tone: doc.Faint}

// Progress shows a run at work: one line that updates on a terminal, and a plain line a trial elsewhere.
type Progress struct {
	w     io.Writer
	out   *doc.Terminal
	began time.Time

	guard sync.Mutex
	// live means that the last line is redrawn in place.
	live bool
	// round names the one that is under way, if the run has rounds.
	round       string
	done, total int
	marks       map[mark]int
	spent       schemas.Usage
}

// StartProgress begins to count trials. Close ends it.
func StartProgress(w io.Writer) *Progress {
	p := &Progress{
		w:     w,
		out:   doc.NewTerminal(w),
		began: time.Now(),
		live:  doc.IsTerminal(w) && os.Getenv("TERM") != "dumb",
		marks: map[mark]int{},
	}
	p.tick()
	return p
}

// Expect adds to the trials that are counted towards.
func (p *Progress) Expect(trials int) {
	p.guard.Lock()
	defer p.guard.Unlock()
	p.total += trials
	if p.live {
		p.draw()
	}
}

// BeginRound announces a round, or more trials in the same one, and expects them.
func (p *Progress) BeginRound(round, most, trials int) {
	p.guard.Lock()
	name := fmt.Sprintf("round %d", round)
	line := fmt.Sprintf("Round %d of at most %d: %s", round, most, phrase.Count(trials, "trial"))
	if name == p.round {
		line = fmt.Sprintf("A critical fixture was failed: %s more, to compare the arms on it", phrase.Count(trials, "trial"))
	}
	p.round = name
	if p.live {
		fmt.Fprint(p.w, eraseLine)
	}
	p.out.Line(doc.Plain, line)
	p.guard.Unlock()
	p.Expect(trials)
}

// tick redraws a live line every second until Close, since a trial takes minutes.
func (p *Progress) tick() {
	p.guard.Lock()
	defer p.guard.Unlock()
	if p.live {
		p.draw()
		time.AfterFunc(time.Second, p.tick)
	}
}

// Observe counts an attempt. It is final unless it will be retried.
func (p *Progress) Observe(trial *schemas.Trial, final bool) {
	p.guard.Lock()
	defer p.guard.Unlock()
	mark := markOf(trial)
	if trial.IsBaseline() && trial.Status == schemas.Fail {
		mark = withoutRuleMark
	}
	p.spent = p.spent.Plus(trial.Usage)
	if trial.Verification != nil {
		p.spent = p.spent.Plus(trial.Verification.Usage)
	}
	if final {
		p.done++
		p.marks[mark]++
	}
	line := fmt.Sprintf("[%d/%d] %s, %s %d: %s",
		p.done, p.total, trial.Fixture, trial.Arm, trial.Repeat, describeAttempt(trial, mark, final))
	if !p.live {
		p.out.Line(mark.Tone, line)
		return
	}
	fmt.Fprint(p.w, eraseLine)
	if mark != passMark && mark != withoutRuleMark {
		p.out.Wrap(mark.Tone, "", line)
	}
	p.draw()
}

func describeAttempt(trial *schemas.Trial, m mark, final bool) string {
	if !final {
		return "error, will retry: " + trial.Error
	}
	all := faults(trial)
	if len(all) == 0 {
		return m.Word
	}
	// The word says what each prefix does.
	return m.Word + ": " + strings.TrimPrefix(strings.TrimPrefix(all[0].Text, errorPrefix), unprovenPrefix)
}

// draw turns wrapping off for the line, since a narrow window would otherwise gain a line at every redraw.
func (p *Progress) draw() { fmt.Fprint(p.w, eraseLine+wrappingOff+p.status()+wrappingOn) }

func (p *Progress) status() string {
	failed := p.marks[failMark] + p.marks[violationMark]
	parts := []string{fmt.Sprintf("%d/%d trials, %d failed", p.done, p.total, failed)}
	if p.marks[errorMark] > 0 {
		parts = append(parts, fmt.Sprintf("%d in error", p.marks[errorMark]))
	}
	switch {
	case cost.isMeasured(p.spent):
		parts = append(parts, cost.text(p.spent))
	case tokens.isMeasured(p.spent):
		parts = append(parts, tokens.text(p.spent)+" tokens")
	}
	parts = append(parts, p.timing())
	return strings.Join(parts, ", ")
}

// timing is the time left, or the time taken when there is nothing to estimate from or nothing left to do.
func (p *Progress) timing() string {
	taken := time.Since(p.began).Seconds()
	if p.done == 0 || p.done == p.total {
		return duration(taken)
	}
	perTrial := taken / float64(p.done)
	left := "about " + duration(perTrial*float64(p.total-p.done)) + " left"
	if p.round != "" {
		left += " in " + p.round
	}
	return left
}

// Close leaves the final count on a line of its own.
func (p *Progress) Close() {
	p.guard.Lock()
	defer p.guard.Unlock()
	if p.live {
		fmt.Fprint(p.w, eraseLine)
	}
	p.live = false
	p.out.Line(doc.Faint, p.status())
}
