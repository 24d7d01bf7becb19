package codex

import (
	"io/fs"
	"os"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/schemas"
)

// readSubagents reads what sub-agents did in a turn of our own, at any depth. The stream shows none of it.
func (r *reader) readSubagents() {
	if r.Imported() || r.log.began.IsZero() {
		return
	}
	names, _ := fs.Glob(os.DirFS(r.Turn.Home), logPattern(""))
	for _, name := range names {
		if name != r.log.name {
			r.readSubagent(name)
		}
	}
}

func (r *reader) readSubagent(name string) {
	var gaps []string
	log := &sessionLog{since: r.log.began, gap: func(why string) { gaps = append(gaps, why) }}
	unknown, err := setup.ReadLog(r.Turn.Home, name, log.onRow)
	if log.owner != r.live.session {
		return // If it was a sub-agent's after all, its parent's log leaves a gap.
	}
	log.resolveCalls()
	if err != nil {
		log.gap("the log of a sub-agent is damaged (" + err.Error() + ")")
	}
	if log.atWork {
		log.gap("the log of a sub-agent ends while it was still at work")
	}
	for _, gap := range gaps {
		r.Gap(gap)
	}
	if log.failure.Message != "" && !log.failure.isModelsDoing() {
		r.SubagentFailed(log.failure.Message)
	}
	r.UnknownEvents += unknown
	r.subagents = append(r.subagents, log)
}

// noteMissingSubagents leaves a gap for each sub-agent that was set to work, and whose log was not read.
func (r *reader) noteMissingSubagents() {
	gaps := r.log.subagentGaps(r.live.subagents...)
	for _, log := range r.subagents {
		gaps = append(gaps, log.subagentGaps()...)
	}
	for _, gap := range gaps {
		wasRead := slices.ContainsFunc(r.subagents, func(log *sessionLog) bool { return log.session == gap.Thread })
		if !wasRead && gap.Thread != r.live.session {
			r.SubagentGap(gap)
		}
	}
}

// withSubagents puts the sub-agents' calls among the agent's steps, by their times.
// Their messages are left out, since those are not said to the user.
func (r *reader) withSubagents(steps []schemas.Step) []schemas.Step {
	for _, log := range r.subagents {
		from := 0
		for _, e := range log.entries {
			if e.step.Kind == schemas.MessageStep {
				continue
			}
			for from < len(steps) && !steps[from].Start.After(e.step.Start) {
				from++
			}
			steps = slices.Insert(steps, from, e.step)
		}
	}
	return steps
}

func (f failure) isModelsDoing() bool {
	return f.earlyEnd() != "" || adapter.EarlyEndOf(f.status(), f.Message) != ""
}
