package claude

import (
	"maps"
	"slices"
	"time"

	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/schemas"
)

// unbilled holds the replies that no result has summed up. Any that are left belong to a turn that was cut short.
type unbilled struct {
	// replies are keyed by message, which has an event for each block.
	replies map[string]modelUsage
	// since is when the first of them came. A log also holds earlier turns.
	since time.Time
	// costBefore is the session's latest running total from before that time, and costAfter any from after it.
	costBefore float64
	costAfter  *float64
	// logReachedTurn means that the log being read is past the earlier turns.
	logReachedTurn bool
}

func (u *unbilled) add(event *messageEvent) {
	if event.Message.Usage == nil {
		return
	}
	if len(u.replies) == 0 {
		u.replies = map[string]modelUsage{}
		u.since = event.Time
	}
	u.replies[event.Message.ID] = event.Message.Usage.asModelUsage()
}

// addTo completes the usage that a turn's results gave. The stream has only the counts from the start
// of each reply, so the logs correct it. They have a cost only if the CLI was given time to exit.
func (u *unbilled) addTo(billed schemas.Usage, home string) schemas.Usage {
	if len(u.replies) == 0 {
		return billed
	}
	for _, name := range logsIn(home) {
		u.readLog(home, name)
	}
	usage := billed.Plus(total(slices.Collect(maps.Values(u.replies))))
	if u.costAfter != nil && *u.costAfter > u.costBefore { // This covers the whole turn.
		usage.CostUSD = new(*u.costAfter - u.costBefore)
	}
	return usage
}

func (u *unbilled) readLog(home, name string) {
	u.logReachedTurn = false
	// Where a log is damaged, the stream's counts stand.
	_, _ = setup.ReadLog(home, name, func(kind string, row []byte) error {
		switch kind {
		case "assistant":
			return handle(row, u.onLoggedReply)
		case "cost-state":
			return handle(row, u.onLoggedCost)
		}
		return nil
	})
}

func (u *unbilled) onLoggedReply(row *messageEvent) error {
	_, streamed := u.replies[row.Message.ID]
	isLater := !u.since.IsZero() && row.Time.After(u.since)
	if (streamed || isLater) && row.Message.Model != synthetic {
		u.logReachedTurn = true
		u.add(row)
	}
	return nil
}

func (u *unbilled) onLoggedCost(row *costEvent) error {
	switch {
	case !u.logReachedTurn:
		u.costBefore = row.USD
	case !row.Guessed:
		u.costAfter = &row.USD
	}
	return nil
}
