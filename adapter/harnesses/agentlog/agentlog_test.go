package agentlog_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/vaultgate/migrate/adapter/harnesses/agentlog"
)

func TestEachSubagentNeedsItsWholeLog(t *testing.T) {
	const (
		call = `{"type":"assistant","sessionId":"s","isSidechain":%t,` +
			`"message":{"model":"script","content":[{"type":"tool_use","id":"1","name":%q}]}}` + "\n"
		result = `{"type":"user","sessionId":"s","toolUseResult":{"agentId":%q},` +
			`"message":{"content":[{"type":"tool_result","tool_use_id":"1"}]}}` + "\n"
		done = `{"type":"assistant","sessionId":"s","message":{"model":"script","content":"Done."}}` + "\n"
	)
	delegate, work := fmt.Sprintf(call, false, "Agent"), fmt.Sprintf(call, true, "Glob")
	main := delegate + fmt.Sprintf(result, "a") + delegate + fmt.Sprintf(result, "b") + done
	damaged := work + `{"type":"assist` + "\n" + work
	for gap, second := range map[string]string{"": work, "a sub-agent ran": "", "line 2": damaged} {
		dir := t.TempDir()
		files := fstest.MapFS{
			"s.jsonl":                   {Data: []byte(main)},
			"s/subagents/agent-a.jsonl": {Data: []byte(work)},
			"s/subagents/agent-b.jsonl": {Data: []byte(second)},
		}
		if err := os.CopyFS(dir, files); err != nil {
			t.Fatal(err)
		}
		logs, _ := filepath.Glob(filepath.Join(dir, "s", "subagents", "*"))
		logs = append(logs, filepath.Join(dir, "s.jsonl"))
		account, err := agentlog.Read(logs, false, []string{dir}, nil, io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		if gaps := strings.Join(account.Gaps, "\n"); (gaps == "") != (gap == "") || !strings.Contains(gaps, gap) {
			t.Errorf("got the gaps %q, want %q", gaps, gap)
		}
	}
}
