package claude

// worktreeFolder holds the copies of the vault that the CLI makes for sub-agents.
const worktreeFolder = "/.claude/worktrees/"

const workflowGap = "a workflow ran, and its agents' calls are in logs of their own, which are missing or unfinished"

// subagents lists those that a trial's stream announced, so that none goes unobserved without a gap.
type subagents struct {
	// byCall gives the id of the sub-agent that a call started, until the stream shows something of its work.
	byCall map[string]string
	// ofWorkflows holds the ids of the agents that workflows started.
	ofWorkflows map[string]bool
	// workflows holds the calls whose workflows have not ended.
	workflows map[string]bool
}

func newSubagents() subagents {
	return subagents{byCall: map[string]string{}, ofWorkflows: map[string]bool{}, workflows: map[string]bool{}}
}

// taskEvent is the start or the progress of a sub-agent, a workflow or a command in the background.
type taskEvent struct {
	ID       string `json:"task_id"`
	Type     string `json:"task_type"`
	CallID   string `json:"tool_use_id"`
	Prompt   string `json:"prompt"`
	Progress []struct {
		Agent string `json:"agentId"`
	} `json:"workflow_progress"`
}

func (r *reader) onTask(event *taskEvent) error {
	switch event.Type {
	case "local_agent":
		r.subagents.byCall[event.CallID] = event.ID
		if event.CallID == "" {
			r.noteForkedCommand(event.Prompt)
		}
	case "local_workflow":
		r.subagents.workflows[event.CallID] = true
	case "remote_agent", "in_process_teammate":
		r.Gap("an agent ran whose calls the CLI does not show")
	}
	for _, entry := range event.Progress {
		if entry.Agent != "" {
			r.subagents.ofWorkflows[entry.Agent] = true
		}
	}
	return nil
}

func (r *reader) noteSubagent(event *messageEvent) {
	if event.Parent != "" {
		delete(r.subagents.byCall, event.Parent)
	}
}

// settleSubagents leaves a gap for each sub-agent of a trial that neither the stream nor a log shows.
func (r *reader) settleSubagents() {
	if r.Imported() {
		return
	}
	isUnseen := len(r.subagents.workflows) > 0
	for agent := range r.subagents.ofWorkflows {
		isUnseen = isUnseen || !r.logs.whole[agent]
	}
	if isUnseen {
		r.Gap(workflowGap)
	}
	for _, agent := range r.subagents.byCall {
		if !r.logs.whole[agent] {
			r.Gap("a sub-agent ran, and neither the stream nor a log shows its calls")
		}
	}
	if r.logs.sawWorktree {
		r.Gap("an agent worked in a git worktree, a copy of the vault that no rule covers")
	}
}
