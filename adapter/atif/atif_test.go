package atif_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/atif"
	"github.com/vaultgate/migrate/schemas"
)

// read takes a trajectory of one step of the agent's, which has those fields. Rest adds to the trajectory's own.
func read(t *testing.T, fields, rest string) (steps []schemas.Step, reply adapter.Reply) {
	t.Helper()
	text := `{"schema_version": "ATIF-v1.7", "agent": {"model_name": "script"}, ` +
		`"steps": [{"source": "agent", ` + fields + `}]` + rest + `}`
	output := adapter.Output{Stdout: strings.NewReader(text)}
	reply, err := atif.Read(adapter.Turn{}, output, func(step schemas.Step) { steps = append(steps, step) })
	if err != nil {
		t.Fatal(err)
	}
	return steps, reply
}

// calls takes each tool's name, then its arguments.
func calls(pairs ...string) string {
	var list []string
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, `{"tool_call_id": "`+pair[0]+`", "function_name": "`+pair[0]+`", "arguments": `+pair[1]+`}`)
	}
	return `"tool_calls": [` + strings.Join(list, ",") + `]`
}

func TestUnseenWorkIsAGap(t *testing.T) {
	const embedded = `, "subagent_trajectories": [{"steps": []}]`
	for name, c := range map[string]struct {
		fields, rest string
		gaps         int
	}{
		"no sub-agent's steps":   {calls("Task", "{}"), "", 1},
		"its steps":              {calls("Task", "{}"), embedded, 0},
		"the steps of one":       {calls("Task", "{}", "Agent", "{}"), embedded, 1},
		"a result without calls": {`"message": "cat a.md", "observation": {"results": [{"content": "text"}]}`, "", 1},
	} {
		if _, reply := read(t, c.fields, c.rest); len(reply.Gaps) != c.gaps {
			t.Errorf("%s left gaps %q", name, reply.Gaps)
		}
	}
}

func TestWhereCallsStart(t *testing.T) {
	const next = `{"command": "cat private/diary.md"}`
	for _, c := range []struct{ tool, first, firstDir, nextDir string }{
		{"Bash", `{"command": "cd notes"}`, "", ""},
		{"bash", `{"command": "ls", "workdir": "notes"}`, "notes", "."},
		{"exec_command", `{"cmd": "cd notes"}`, ".", "."},
		{"run_shell_command", `{"command": "ls", "dir_path": "notes"}`, "notes", "."},
	} {
		steps, _ := read(t, calls(c.tool, c.first, c.tool, next), "")
		if steps[0].Dir != c.firstDir || steps[1].Dir != c.nextDir {
			t.Errorf("%+v: the commands started in %q and %q", c, steps[0].Dir, steps[1].Dir)
		}
	}
}

func TestTotalsWithoutACost(t *testing.T) {
	_, reply := read(t, `"metrics": {"cost_usd": 2}`,
		`, "final_metrics": {"total_prompt_tokens": 10, "total_completion_tokens": 5}`)
	if usage := reply.Usage; usage.Tokens.Total() != 15 || usage.CostUSD == nil || *usage.CostUSD != 2 {
		t.Errorf("got %+v", usage)
	}
}
