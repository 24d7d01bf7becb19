package run

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/command"
	"github.com/vaultgate/migrate/adapter/harnesses"
)

// NewWorkspace prepares the place where the trials will run. With no harness, only commands can run there.
func (s *Spec) NewWorkspace(harness adapter.Harness) (*adapter.Workspace, error) {
	options, err := s.workspaceOptions(harness)
	if err != nil {
		return nil, err
	}
	return adapter.NewWorkspace(options, harnesses.Infos())
}

func (s *Spec) workspaceOptions(harness adapter.Harness) (adapter.Options, error) {
	info := adapter.Info{Name: command.Name, Cost: true}
	if harness != nil {
		info = harness.Info()
	}
	if s.Limits().MaxCost > 0 && !info.Cost {
		const problem = "--max-cost cannot be kept, because %s reports no cost; use --max-tokens"
		return adapter.Options{}, fmt.Errorf(problem, info.Name)
	}
	options := adapter.Options{
		Harness:   harness,
		Effort:    s.Effort,
		Tools:     s.Tools,
		Timeout:   s.Timeout,
		Variables: s.Variables,
		Readable:  slices.Collect(maps.Values(command.Scripts(s.Command, s.Variables))),
		Unwatched: s.Sandbox == adapter.OwnSandbox,
	}
	if err := s.grantReach(&options); err != nil {
		return options, err
	}
	var err error
	options.Sandbox, err = s.chooseSandbox(harness)
	return options, err
}

func (s *Spec) chooseSandbox(harness adapter.Harness) (string, error) {
	switch {
	case s.Sandbox == adapter.NoSandbox:
		return adapter.NoSandbox, nil
	case harness == nil:
		return adapter.SandboxForValidations(s.Sandbox), nil
	}
	sandbox, err := adapter.ChooseAskedSandbox(s.Sandbox, harness.Info())
	if err != nil && s.Demo {
		return adapter.NoSandbox, nil //nolint:nilerr // The demo's scripts are our own, and need no sandbox.
	}
	return sandbox, err
}

// grantReach checks what the user allowed, and adds it to a workspace's options.
// It makes the spec's paths absolute, so that a run can store them.
func (s *Spec) grantReach(options *adapter.Options) error {
	for i, path := range s.Readable {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("--allow-read: %w", err)
		}
		s.Readable[i], _ = filepath.Abs(path)
	}
	options.Readable = append(options.Readable, s.Readable...)
	for i, address := range s.Connectable {
		port, err := strconv.ParseUint(address, 10, 16)
		switch {
		case err == nil && port > 0:
			options.Ports = append(options.Ports, int(port))
		case isSocket(address):
			s.Connectable[i], _ = filepath.Abs(address)
			options.Sockets = append(options.Sockets, s.Connectable[i])
		default:
			return fmt.Errorf("--allow-connect %s: give a port's number, such as 11434, "+
				"or the path of a socket that exists", address)
		}
	}
	slices.Sort(s.MCP)
	s.MCP = slices.Compact(s.MCP)
	options.MCP = s.MCP
	return nil
}

func isSocket(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().Type() == fs.ModeSocket
}

// IsRemote reports whether a vendor serves a harness's trials.
func IsRemote(harness adapter.Harness) bool { return len(harness.Info().Credentials) > 0 }
