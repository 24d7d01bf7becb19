package adapter

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/adapter/sandbox"
	"github.com/vaultgate/migrate/schemas"
)

// The sandboxes that can be in force, as traces and reports name them.
const (
	Landlock   = schemas.Landlock
	OwnSandbox = "harness"
	NoSandbox  = "off"
)

// BestSandbox asks for the best that the machine offers.
const BestSandbox = "auto"

// SandboxVariable stands in for --sandbox, also where a command has no such flag.
const SandboxVariable = "MIGRATE_SANDBOX"

// ChooseSandbox picks the best sandbox that this machine offers a harness, or refuses.
// It passes over Landlock if [SandboxVariable] asks for a CLI's own.
func ChooseSandbox(info Info) (string, error) {
	return ChooseAskedSandbox(os.Getenv(SandboxVariable), info)
}

// ChooseAskedSandbox is [ChooseSandbox] for a value of --sandbox. It leaves [NoSandbox] to the caller.
func ChooseAskedSandbox(asked string, info Info) (string, error) {
	if asked == OwnSandbox {
		return chooseSandbox(info, errors.New("--sandbox harness leaves Landlock out"))
	}
	_, err := sandbox.Version()
	return chooseSandbox(info, err)
}

func chooseSandbox(info Info, noLandlock error) (string, error) {
	switch {
	case noLandlock == nil:
		return Landlock, nil
	case info.Sandbox:
		return OwnSandbox, nil
	}
	return "", fmt.Errorf("no sandbox is available: %w, and the %s harness has none of its own.\n"+
		"An untested model would get a shell beside your real notes. "+
		"Use a container or a spare account, and then pass --sandbox off", noLandlock, info.Name)
}

// Hide keeps more paths from every process that is started from now on. They must exist by now.
func (w *Workspace) Hide(paths ...string) {
	w.hidden = slices.Concat(w.hidden, paths)
	w.updatePolicy()
}

// updatePolicy works out what the processes that are started from now on may use.
func (w *Workspace) updatePolicy() {
	if w.Sandbox == NoSandbox {
		return
	}
	access := sandbox.Access{
		Readable: slices.Clone(w.Readable),
		Hidden:   slices.Concat(w.hidden, workspacesIn(filepath.Dir(w.dir)), []string{w.dir}),
		Ports:    w.openPorts(),
		Sockets:  w.Sockets,
	}
	if w.Sandbox == OwnSandbox {
		access.Ports = w.Ports // The policy then binds only validations, which need no more than the agent's shell has.
	}
	for _, name := range certificateVariables {
		access.Readable = append(access.Readable, os.Getenv(name))
	}
	for _, cli := range w.clis {
		access.StateFolders = append(access.StateFolders, cli.StateFolders...)
		access.ContractNames = union(access.ContractNames, cli.Contract)
		// A login that was moved could lie beside a program, or in a folder that the user opened.
		if folder := os.Getenv(cli.Login.Variable); folder != "" {
			access.Hidden = append(access.Hidden, filepath.Join(folder, cli.Login.Path))
		}
	}
	w.policy = sandbox.NewPolicy(access)
}

// reach tells a harness what it must keep its CLI to.
func (w *Workspace) reach() Reach {
	reach := Reach{MCP: w.MCP, Ports: w.Ports, Sockets: w.Sockets}
	if w.Sandbox == OwnSandbox {
		reach.Readable = slices.Concat(w.policy.Readable(), []string{w.binDir()})
		reach.Closed = w.policy.Closed()
		reach.ServerPorts = slices.Concat(w.routePorts(), w.vaultPorts)
	}
	return reach
}

// SandboxForValidations gives the sandbox of a workspace in which no agent runs, for a value of --sandbox.
func SandboxForValidations(asked string) string {
	if chosen, err := ChooseAskedSandbox(asked, Info{}); err == nil {
		return chosen
	}
	if sandbox.CheckWrapper() == nil {
		return OwnSandbox
	}
	return NoSandbox
}

// ConfinesValidations reports whether what migrate itself starts for a vault is kept to its scratch copy.
func (w *Workspace) ConfinesValidations() bool { return w.Sandbox == Landlock || w.wrapsValidations() }

// wrapsValidations is for where a CLI's own sandbox is in force, since that confines nothing that we start.
func (w *Workspace) wrapsValidations() bool {
	return w.Sandbox == OwnSandbox && sandbox.CheckWrapper() == nil
}

// CheckConfinement says why validations and hooks would run in no sandbox, although the user did not turn it off.
func (w *Workspace) CheckConfinement() error {
	if w.Sandbox != OwnSandbox {
		return nil
	}
	return sandbox.CheckWrapper()
}

// leftOpenByOwnSandbox adds the validations to what the CLI's sandbox leaves open, if they cannot be confined.
func (w *Workspace) leftOpenByOwnSandbox() []string {
	if err := sandbox.CheckWrapper(); err != nil {
		return append(slices.Clone(w.info.SandboxLeavesOpen), "whatever a validation can reach, since "+err.Error())
	}
	return w.info.SandboxLeavesOpen
}
