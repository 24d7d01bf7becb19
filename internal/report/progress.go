package report

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// Progress shows a run at work: one line that updates on a terminal, and a plain line a trial elsewhere.
type Progress struct {
	w     io.Writer
	out   *doc.Terminal
	live  bool
	began time.Time

	guard       sync.Mutex
	total, done int
	marks       map[mark]int
	spent       schemas.Usage
}

// StartProgress begins to count towards total trials. Close ends it.
func StartProgress(w io.Writer, total int) *Progress {
	p := &Progress{w: w, out: doc.NewTerminal(w), live: doc.IsTerminal(w) && os.Getenv("TERM") != "dumb", began: time.Now(), total: total, marks: map[mark]int{}}
	p.tick()
	return p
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
	p.spent = p.spent.Plus(trial.Usage)
	mark := markOf(trial)
	outcome := mark.Word
	if all := faults(trial); len(all) > 0 {
		outcome += ": " + strings.TrimPrefix(all[0].Text, "error: ")
	}
	if final {
		p.done++
		p.marks[mark]++
	} else {
		outcome = "error, will retry: " + trial.Error
	}
	line := fmt.Sprintf("[%d/%d] %s, %s %d: %s", p.done, p.total, trial.Fixture, trial.Arm, trial.Repeat, outcome)
	if !p.live {
		p.out.Line(mark.Tone, line)
		return
	}
	fmt.Fprint(p.w, "\r\x1b[K")
	if mark != passMark {
		p.out.Wrap(mark.Tone, "", line)
	}
	p.draw()
}

// draw turns wrapping off for the line, since a narrow window would otherwise gain a line at every redraw.
func (p *Progress) draw() { fmt.Fprint(p.w, "\r\x1b[K\x1b[?7l"+p.status()+"\x1b[?7h") }

func (p *Progress) status() string {
	parts := []string{fmt.Sprintf("%d/%d trials, %d failed", p.done, p.total, p.marks[failMark]+p.marks[violationMark])}
	if errors := p.marks[errorMark]; errors > 0 {
		parts = append(parts, fmt.Sprintf("%d in error", errors))
	}
	if p.spent.CostUSD != nil {
		parts = append(parts, cost.of(p.spent))
	} else if p.spent.Tokens != nil {
		parts = append(parts, tokens.of(p.spent)+" tokens")
	}
	if so := time.Since(p.began).Seconds(); p.done == 0 || p.done == p.total {
		parts = append(parts, duration(so))
	} else {
		parts = append(parts, "about "+duration(so/float64(p.done)*float64(p.total-p.done))+" left")
	}
	return strings.Join(parts, ", ")
}

// Close leaves the final count on a line of its own.
func (p *Progress) Close() {
	p.guard.Lock()
	defer p.guard.Unlock()
	if p.live {
		fmt.Fprint(p.w, "\r\x1b[K")
	}
	p.live = false
	p.out.Line(doc.Faint, p.status())
}
