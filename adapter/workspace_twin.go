package adapter

import (
	"slices"
	"time"
)

// Twin gives a workspace with the same folder, program and sandbox, whose trials go to another endpoint.
// They get nothing that the user named for their own models: no variable, effort, tool or MCP server.
// It lasts as long as w does, and is not to be closed.
func (w *Workspace) Twin(endpoint string, timeout time.Duration) *Workspace {
	options := w.Options
	options.Endpoint = endpoint
	options.Timeout = timeout
	options.Variables = nil
	options.Effort = ""
	options.Tools = nil
	options.MCP = nil
	twin := &Workspace{
		Options: options,
		Version: w.Version,
		dir:     w.dir,
		info:    w.info,
		program: w.program,
		clis:    w.clis,
		secrets: w.secrets,
		user:    w.user,
		hidden:  slices.Clone(w.hidden),
	}
	twin.updatePolicy()
	return twin
}

// Dir is the workspace's folder. No trial may reach any part of it but its own.
func (w *Workspace) Dir() string { return w.dir }

// OuterDir holds the trial's home folder, and goes with the trial.
func (t *Trial) OuterDir() string { return t.dirs.root }
