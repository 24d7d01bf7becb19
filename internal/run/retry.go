package run

import (
	"context"
	"time"
)

// Retry says how often, and after what waits, something that met a transient fault is tried again.
type Retry struct {
	times  int
	remote bool
}

// wait pauses after a failed try, counted from 0. It reports whether there is another.
func (r Retry) wait(ctx context.Context, try int) bool {
	if try >= r.times {
		return false
	}
	// A vendor's rate limit takes seconds to lift, where a local command's crash needs no wait at all.
	pause := 100 * time.Millisecond
	if r.remote {
		pause = 2 * time.Second
	}
	for range try {
		pause = min(4*pause, 2*time.Minute)
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}
