package process

import (
	"os"
	"os/exec"
)

// Windows grades but runs no agents, so there a program's descendants are not followed.

func detach(*exec.Cmd) {}

func killGroup(int) {}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
