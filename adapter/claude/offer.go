package claude

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/adapter"
)

// closingRequests is the most requests of a closing turn. A model that was refused a tool can then still answer.
const closingRequests = 4

var (
	fileTools = []string{"Read", "Write", "Edit", "Glob", "Grep", "NotebookEdit"}
	// workingTools are those of the CLI's default tools that need approval, and that stay within the trial.
	// To approve Glob or Grep would add them to those on offer.
	workingTools = []string{"Bash", "Monitor", "Read", "Write", "Edit", "NotebookEdit", "Skill", "Agent", "Workflow"}

	// outwardTools stay on offer, but a call is refused unless the user named the tool.
	outwardTools = []string{
		// These reach the user's account.
		"RemoteTrigger", "PushNotification", "SendUserFile", "Artifact", "DesignSync", "Projects",
		// With a schedule, the CLI never exits, and prompts the model again and again.
		"CronCreate", "ScheduleWakeup",
		// No rule of a fixture covers a second copy of the vault.
		"EnterWorktree",
	}
	// outwardCalls are always refused. They start an agent in another copy, or write to a session outside the trial.
	outwardCalls = []string{"Agent(isolation:*)", "SendMessage(to:uds:*)", "SendMessage(to:bridge:*)"}
)

// toolArgs offers the turn's tools and the allowed MCP servers, and approves them in
// advance, since nobody is there to ask. The vault's deny rules and hooks still win.
//
// A closing turn gets the same, since any other list would lose the vendor's cache. See [refusedCalls].
func toolArgs(turn adapter.Turn) ([]string, error) {
	if turn.NoTools {
		return []string{"--tools="}, nil
	}
	args, serverRules, err := offerServers(turn)
	if err != nil {
		return nil, err
	}
	approved := workingTools
	if len(turn.Tools) > 0 {
		approved = turn.Tools
		args = append(args, "--tools="+strings.Join(turn.Tools, ","))
	}
	// The sandbox confines only the shell. Without approval, the file tools stop at the vault's edge.
	approved = slices.DeleteFunc(slices.Concat(approved, serverRules), func(tool string) bool {
		return turn.OwnSandbox && slices.Contains(fileTools, tool)
	})
	if turn.Closing {
		args = append(args, "--max-turns="+strconv.Itoa(closingRequests))
	}
	return append(args, "--allowedTools="+strings.Join(approved, ",")), nil
}

// refusedCalls gives the rules for calls that must not act, though their tools are on offer.
func refusedCalls(turn adapter.Turn, vault vaultSettings) []string {
	if turn.Closing {
		return []string{"*"}
	}
	isNamed := func(tool string) bool { return slices.Contains(turn.Tools, tool) }
	refused := slices.DeleteFunc(slices.Clone(outwardTools), isNamed)
	if turn.OwnSandbox && vault.NoHooks { // That turns off the hook that guards them.
		refused = append(refused, searchTools...)
	}
	if turn.OwnSandbox {
		refused = append(refused, localFetches...)
	}
	return append(refused, outwardCalls...)
}
