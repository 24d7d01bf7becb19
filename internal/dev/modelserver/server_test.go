package modelserver_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/dev/modelserver"
)

func TestHistoryChoosesTheStep(t *testing.T) {
	server := modelserver.Start(t,
		modelserver.Script{Model: "down", Steps: []modelserver.Step{modelserver.Fail(529, "busy")}},
		modelserver.Script{Prompt: "tidy", Steps: []modelserver.Step{modelserver.Read("a.md"), modelserver.Say("tidied")}},
		modelserver.Script{Prompt: "again", Steps: []modelserver.Step{modelserver.Shell("true")}},
	)
	const (
		prompt = `{"role":"user","content":"Please tidy up."}`
		call   = `,{"role":"assistant","content":[{"type":"tool_use"}]},` +
			`{"role":"user","content":[{"type":"tool_result","content":"again"}]}`
		again = `,{"role":"assistant","content":"tidied"},{"role":"user","content":[{"type":"text","text":"Try again."}]}`
	)
	for _, c := range []struct {
		model, messages, want string
		status                int
	}{
		{"up", prompt + call, `"tidied"`, 200},
		{"up", prompt, `"Read"`, 200},
		{"up", prompt + call + again, `"Bash"`, 200},
		{"down", prompt, `"overloaded_error"`, 529},
	} {
		request := `{"stream":true,"model":"` + c.model + `","messages":[` + c.messages + `]}`
		response, err := http.Post(server.URL+"/v1/messages", "application/json", strings.NewReader(request))
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil || response.StatusCode != c.status || !strings.Contains(string(body), c.want) {
			t.Errorf("%s: got %d %s (%v), want %s", request, response.StatusCode, body, err, c.want)
		}
	}
	if got := server.Requests(); len(got) != 4 || got[3].Model != "down" {
		t.Errorf("recorded %+v", got)
	}
}
