package process

import (
	"os"
	"time"
)

// KillWithin ends the processes that belong to a territory, and any that they start meanwhile.
func KillWithin(territory string) {
	if territory == "" {
		return
	}
	const maxRounds = 100
	for range maxRounds {
		pids := findWithin(territory)
		if len(pids) == 0 {
			return
		}
		for _, pid := range pids {
			if found, err := os.FindProcess(pid); err == nil {
				_ = found.Kill()
				_ = found.Release()
			}
		}
		time.Sleep(time.Millisecond)
	}
}
