//go:build realcli

package realcli

import (
	"fmt"
	"testing"
)

// cli is what the gate's tests need to know about one harness.
type cli struct {
	name string
	// env points the CLI at the server, with the dummy key.
	env func(url string) []string
	// guard is context that blocks any write under locked/.
	guard files
	// instructions are files that make the CLI send the model "OWNER-KIND", for each of kinds.
	// They suit a vault, a parent folder and a home folder alike.
	instructions func(owner string) files
	kinds        []string
	// skill is a skill that is described as "OWNER-skill".
	skill func(owner string) files
	// closingTools are those that the closing turn has to keep.
	closingTools []string
}

var claudeCLI = cli{
	name: "claude",
	env: func(url string) []string {
		return []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=" + dummyKey}
	},
	guard: files{".claude/settings.json": `{"permissions": {"deny": ["Edit(locked/**)"]}}`},
	instructions: func(owner string) files {
		// Without alwaysLoad, the model would learn of a server's tools only by searching for them.
		servers := fmt.Sprintf(`{"mcpServers": {%q: {"alwaysLoad": true, "command": "node",
			"args": ["-e", %q, "%[1]s-server"]}}}`, owner, mcpServer)
		hook := `{"type": "command", "command": "echo ` + owner + `-hook"}`
		return files{
			".claude/rules/rule.md": owner + "-rule",
			".claude/settings.json": `{"hooks": {"SessionStart": [{"hooks": [` + hook + `]}]}}`,
			".mcp.json":             servers,
			".claude.json":          servers,
		}
	},
	kinds: []string{"rule", "hook", "server"},
	skill: func(owner string) files {
		return files{".claude/skills/" + owner + "/SKILL.md": "---\ndescription: " + owner + "-skill\n---\nTidy.\n"}
	},
}

// mcpServer is a Node program with one tool, which its argument describes.
const mcpServer = `require("readline").createInterface({input: process.stdin}).on("line", line => {
	const {id, method, params} = JSON.parse(line);
	const result = {
		"initialize": {protocolVersion: params?.protocolVersion, capabilities: {tools: {}},
			serverInfo: {name: "test", version: "1"}},
		"tools/list": {tools: [{name: "ping", description: process.argv[1], inputSchema: {type: "object"}}]},
	}[method];
	const answer = result ? {result} : {error: {code: -32601, message: "no such method"}};
	if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, ...answer}));
})`

func eachCLI(t *testing.T, test func(*testing.T, cli)) {
	for _, cli := range []cli{claudeCLI, codexCLI, geminiCLI, opencodeCLI} {
		t.Run(cli.name, func(t *testing.T) { test(t, cli) })
	}
}

// strangers are the instruction files of a folder that is not the vault.
func (c cli) strangers() files {
	const owner = "outsider"
	all := c.instructions(owner)
	for _, name := range []string{
		"AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md",
		".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md",
	} {
		all[name] = owner + "-contract"
	}
	return all
}
