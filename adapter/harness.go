// Package adapter runs one trial: it copies the vault, watches it, starts the
// agent and captures what happened. It does not grade. Each harness is a
// sub-package that implements [Harness].
package adapter

import (
	"io"
	"time"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Harness translates between a trial and one agent CLI. It starts no process itself.
type Harness interface {
	// Info describes the CLI.
	Info() Info
	// Servers lists what a vault's own settings would have the CLI connect to.
	Servers(vault tree.Tree) ([]Server, error)
	// Launch writes any settings into the turn's home folder and says what to start.
	Launch(turn Turn) (Launch, error)
	// Read passes each step of a finished turn to emit, in order, even if it then
	// returns an error. A call that never got its result is still a step. Output that
	// cannot be understood is an error, never an empty turn.
	Read(turn Turn, output Output, emit func(schemas.Step)) (Reply, error)
}

// Server is an MCP server or a model's endpoint, as a vault's own settings name it.
type Server struct {
	Name string
	// URL is empty for a server that the CLI starts as a program.
	URL string
	// ServesModel means that it is a model's endpoint, and no MCP server.
	ServesModel bool
}

// Reach is all that a trial may use outside its own home folder.
type Reach struct {
	// MCP names the vault's servers that the user allowed. The CLI must start no other, nor connect to one.
	MCP []string

	// The rest is for a CLI's own sandbox.

	// Readable lists all that may be read: the system's files, the programs on PATH, and what the user named.
	Readable []string
	// Closed is for a sandbox that can only deny. It closes these folders, and then opens Readable and the turn's Home.
	Closed []string
	// Ports and Sockets are the local ones that the user named.
	Ports   []int
	Sockets []string
	// ServerPorts are those of the model's endpoint, the user's proxy and the allowed MCP servers.
	// They are for a sandbox around the whole CLI.
	ServerPorts []int
}

// Turn is one message to the agent.
type Turn struct {
	// Number and Repeat count from 1.
	Number, Repeat int
	Prompt         string
	// Closing marks a turn that only asks a question: a trial's last, or a verifier's. No tool may act, nor any hook run.
	// The request still starts as the turn before it did, with the same tools on offer, so that the vendor's cache holds.
	Closing bool
	// Question is the closing question, in a turn that is known to be the last of the work. See [Launch.FollowUp].
	Question string
	// NoTools marks a closing turn that has no turn before it. It is offered no tools and no MCP servers.
	NoTools bool
	Model   string
	// Effort is the reasoning effort. Empty leaves the CLI's default.
	Effort string
	// Tools names the tools to offer. Empty leaves the CLI's default.
	Tools []string
	// Date is the day that the agent is to be told it is, as 2030-01-02. Empty leaves the real one.
	Date string
	// Work is the vault and the working directory. It lies in Home, which is new for each trial.
	Work, Home string
	// Before is the vault as the trial began, which the agent cannot change.
	Before tree.Tree
	Reach  Reach
	// Route is the way to the model. Env holds its variables, with this turn's credentials.
	Route Route
	Env   map[string]string
	// OwnEndpoint says that Env holds the arm's own endpoint, which nothing in the vault may replace.
	OwnEndpoint bool
	// OwnSandbox asks the CLI to confine its tools, because nothing else does.
	OwnSandbox bool
	// Enclosed says that this sandbox starts inside one of ours, where it may not be able to mount a /proc.
	Enclosed bool
	// Confiner is a program for what a CLI starts outside its own sandbox, as it does hooks. It runs its first argument
	// in a sandbox of ours, with /bin/sh or the shell that a second names. Called from the CLI's sandbox, it only
	// hands the text to $SHELL. It is empty where there is no need for it, or no such sandbox.
	Confiner string
	// Unconfined says that the user asked for no sandbox, so one that the vault asks for can start.
	Unconfined bool
	// Session resumes the conversation, and Spent is its usage so far.
	Session string
	Spent   schemas.Usage
	// AsUser runs the CLI as the user would, with their own home folder and no sandbox, one call at a time.
	// It is there to let the CLI refresh its own login or try its own sandbox, and is never given a prompt.
	AsUser func(Launch) (Output, error)
}

// Launch is a process to start in the work copy.
type Launch struct {
	// Args follow Info.Program.
	Args []string
	// Env adds KEY=value pairs to Turn.Env and to HOME, PATH, TMPDIR and LANG.
	Env   []string
	Stdin string
	// FollowUp, if it is set, keeps the input open after Stdin, so as to ask Turn.Question.
	FollowUp FollowUp
	// Secrets are the credentials that were put in the home folder. They are kept out of everything stored.
	Secrets []string
}

// Output is what a turn's process left. It may have been cut short by the time limit.
type Output struct {
	Stdout, Stderr io.Reader
	ExitCode       int
	TimedOut       bool
	// Until is when the turn ended, if the process went on to another. Its logs then hold both.
	Until time.Time
}

// Reply sums up a turn.
type Reply struct {
	Session string
	// Message is the agent's final message.
	Message string
	// Models are those that really answered, if the CLI says.
	Models []string
	// Effort is the reasoning effort that the CLI asked for, if it says.
	Effort string
	// EndedBy is set if the model refused, or overflowed its context. That is its own failure, and no fault.
	EndedBy schemas.EarlyEnd
	// Usage is this turn's alone. A turn that failed or was cut short gives as much as is known.
	Usage         schemas.Usage
	UnknownEvents int
	// Gaps says why the steps are incomplete, such as a sub-agent that was logged elsewhere.
	Gaps []string
	// SubagentGaps are those of the Gaps that a sub-agent's own log would close.
	SubagentGaps []SubagentGap
	// Claims are trace fields that the agent gave itself, in place of a closing turn.
	Claims *schemas.Trace
}

// SubagentGap says that a sub-agent's steps are in a log of their own.
// One of LogName, Thread, Parent and Workflow says which.
type SubagentGap struct {
	// Gap is its entry in [Reply.Gaps].
	Gap string
	// LogName is a pattern for the name of that log, as [path/filepath.Match] reads it.
	LogName string
	// Thread is the id that the log gives itself, for a CLI whose logs name their parents.
	Thread string
	// Parent stands in for a Thread that is not known. It is the id of the thread that started the sub-agent.
	Parent string
	// Workflow is a pattern for the id of a run of many sub-agents, whose logs share a folder of that name.
	Workflow string
	// InBackground says that the agent did not wait for the sub-agent, whose log may so be unfinished.
	InBackground bool
}
