package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// When the sandbox cannot start a command, the CLI passes its complaint on as the command's own output.
// A model can print the same words, so they are only a reason to try the sandbox ourselves.

const helperFailed = "fs sandbox helper failed"

var sandboxWords = []string{"bwrap", "bubblewrap", "sandbox", "seatbelt", "failed to create unified exec"}

// checkSandbox returns a fault if the CLI's own sandbox was off, or broke down during the turn.
func (r *reader) checkSandbox(steps []schemas.Step, stderr string) *adapter.Fault {
	logHasSettings := len(r.log.models) > 0
	if logHasSettings && !r.log.confined {
		return stream.Faultf(adapter.Fatal, "codex ran without the sandbox that it was asked for; "+
			"check for managed settings that switch it off")
	}
	if !slices.ContainsFunc(steps, mayBeSandboxFailure) && !stream.Mentions(stderr, sandboxWords...) {
		return nil
	}
	complaint, err := trySandbox(r.Turn)
	switch {
	case err != nil:
		return stream.Faultf(adapter.Transient, "cannot tell whether the sandbox of codex works: %v", err)
	case complaint != "":
		return sandboxFault(complaint)
	case slices.ContainsFunc(steps, seemsNeverStarted):
		r.Gap("the sandbox of codex may have failed to start a tool, although it worked after the turn")
	}
	return nil
}

// mayBeSandboxFailure includes any tool that failed,
// since a patch that the sandbox could not start says only "Failed to write".
func mayBeSandboxFailure(step schemas.Step) bool {
	return step.Failed || (step.Tool != "" && stream.Mentions(step.Output, sandboxWords...))
}

func sandboxFault(complaint string) *adapter.Fault {
	return stream.Faultf(adapter.Fatal, "codex cannot start its sandbox (%.300s); "+
		"under Landlock try --sandbox harness, or else "+
		"use a container or a spare account, pass --sandbox off, and leave any sandbox rules out of the vault's %s",
		complaint, vaultConfigFile)
}

// seemsNeverStarted reports a failure in the sandbox's words that the step's own command does not explain.
func seemsNeverStarted(step schemas.Step) bool {
	if step.Failed {
		return strings.Contains(step.Output, helperFailed)
	}
	failed := step.ExitCode != nil && *step.ExitCode != 0
	complains := stream.StartsWith(step.Output, "bwrap: ", "sandbox-exec: ")
	return failed && complains && !stream.Mentions(step.Command, sandboxWords...)
}

// trySandbox has the sandbox run a command that does nothing, and returns its complaint, if any.
// It uses a new home folder, so that nothing the agent did to its own can be the cause.
func trySandbox(turn adapter.Turn) (complaint string, err error) {
	if turn.AsUser == nil { // A recording has no CLI to ask.
		return "", nil
	}
	turn.Home, err = os.MkdirTemp(filepath.Dir(turn.Home), "")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(turn.Home)
	turn.Work = filepath.Join(turn.Home, "vault")
	err = os.Mkdir(turn.Work, 0o700)
	if err != nil {
		return "", err
	}
	if turn.Unconfined {
		turn.Reach.Readable = []string{"/"} // No list was made of the programs' folders.
	}
	confining, err := sandboxSettings(turn, nil)
	if err != nil {
		return "", err
	}
	args := []string{"sandbox", "--permission-profile=" + profileName, "--cd=" + turn.Work}
	output, err := turn.AsUser(adapter.Launch{
		Args: slices.Concat(args, configFlags(confining), []string{"--", "/bin/sh", "-c", ":"}),
		Env: []string{
			"HOME=" + turn.Home,
			"TMPDIR=" + turn.Work,
			"CODEX_HOME=" + filepath.Join(turn.Home, stateFolder),
		},
	})
	if err != nil {
		return "", err
	}
	if output.ExitCode == 0 {
		return "", nil
	}
	said, err := stream.Stderr(output)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("exit status %d: %s", output.ExitCode, lastLine(said)), nil
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }
