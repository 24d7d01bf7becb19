package adapter

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/adapter/sandbox"
)

// The sandboxes that can be in force, as traces and reports name them.
const (
	Landlock   = "landlock"
	OwnSandbox = "harness"
	NoSandbox  = "off"
)

// ChooseSandbox picks the best sandbox that this machine offers a harness, or refuses.
func ChooseSandbox(info Info) (string, error) {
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
func (b *Bench) Hide(paths ...string) {
	b.hidden = slices.Concat(b.hidden, paths)
	b.updatePolicy()
}

// updatePolicy works out what the processes that are started from now on may use.
func (b *Bench) updatePolicy() {
	if b.Sandbox == NoSandbox {
		return
	}
	access := sandbox.Access{
		Readable: slices.Clone(b.Readable),
		Hidden:   slices.Concat(b.hidden, benchesIn(filepath.Dir(b.dir)), []string{b.dir}),
		Ports:    b.openPorts(),
		Sockets:  b.Sockets,
	}
	for _, name := range certificateVariables {
		access.Readable = append(access.Readable, os.Getenv(name))
	}
	for _, cli := range b.clis {
		access.StateFolders = append(access.StateFolders, cli.StateFolders...)
		access.ContractNames = union(access.ContractNames, cli.Contract)
		// A login that was moved could lie beside a program, or in a folder that the user opened.
		if folder := os.Getenv(cli.Login.Variable); folder != "" {
			access.Hidden = append(access.Hidden, filepath.Join(folder, cli.Login.Path))
		}
	}
	b.policy = sandbox.NewPolicy(access)
}

// reach tells a harness what it must keep its CLI to.
func (b *Bench) reach() Reach {
	reach := Reach{MCP: b.MCP, Ports: b.Ports, Sockets: b.Sockets}
	if b.Sandbox == OwnSandbox {
		reach.Readable = slices.Concat(b.policy.Readable(), []string{b.binDir()})
		reach.Closed = b.policy.Closed()
		reach.ServerPorts = slices.Concat(b.routePorts(), b.vaultPorts)
	}
	return reach
}
