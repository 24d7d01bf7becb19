package adapter

import (
	"fmt"
	"os"
	"os/exec"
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
		"An untested model would get a shell beside your real notes. Use a container or a spare account, and then pass --sandbox off", noLandlock, info.Name)
}

// Hide keeps more paths from every process that is started from now on. They must exist by now.
func (b *Bench) Hide(paths ...string) {
	b.hidden = slices.Concat(b.hidden, paths)
	b.confine()
}

// confine works out what the processes that are started from now on may use.
func (b *Bench) confine() {
	if b.Sandbox == NoSandbox {
		return
	}
	readable := slices.Clone(b.Readable)
	for _, name := range []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"} {
		readable = append(readable, os.Getenv(name))
	}
	// A login that one of these has moved could lie beside a program, or in a folder that the user opened.
	var logins []string
	for variable, file := range map[string]string{
		"CLAUDE_CONFIG_DIR": ".credentials.json", "CODEX_HOME": "auth.json", "GEMINI_CLI_HOME": ".gemini/oauth_creds.json", "XDG_DATA_HOME": "opencode/auth.json",
	} {
		if folder := os.Getenv(variable); folder != "" {
			logins = append(logins, filepath.Join(folder, file))
		}
	}
	b.policy = sandbox.NewPolicy(sandbox.Access{
		Readable: readable,
		Hidden:   slices.Concat(b.hidden, benches(filepath.Dir(b.dir)), logins, []string{b.dir}),
		Ports:    b.openPorts(),
		Sockets:  b.Sockets,
	})
}

// reach tells a harness what it must keep its CLI to.
func (b *Bench) reach() Reach {
	reach := Reach{MCP: b.MCP, Ports: b.Ports, Sockets: b.Sockets}
	if b.Sandbox == OwnSandbox {
		reach.Readable = slices.Concat(b.policy.Readable(), []string{b.bin()})
		reach.Closed = b.policy.Closed()
		reach.ServerPorts = slices.Concat(b.routePorts(), b.vaultPorts)
	}
	return reach
}

func (b *Bench) starter(p place) func(*exec.Cmd) error {
	if b.Sandbox != Landlock {
		return nil
	}
	return func(cmd *exec.Cmd) error { return b.policy.Start(cmd, p.home, b.bin()) }
}
