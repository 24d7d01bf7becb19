package stream_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

func TestEvents(t *testing.T) {
	const good = `{"type":"good"}` + "\n"
	for _, c := range []struct {
		stdout         string
		timedOut       bool
		known, unknown int
		err            string
	}{
		{stdout: "\ufeff" + good + "\r\nwarning\n{}\n" + good, known: 2, unknown: 2},
		{stdout: good + `{"ty`, timedOut: true, known: 1},
		{stdout: good + `{"ty`, known: 1, err: "line 2"},
		{stdout: "{\"ty\n" + good, timedOut: true, known: 1, err: "line 1"},
		{stdout: `{"type":"bad"}` + "\n" + good, known: 1, err: "line 1: bad"},
		{stdout: "warning", timedOut: true, unknown: 1, err: "no known event"},
	} {
		known := 0
		output := adapter.Output{Stdout: strings.NewReader(c.stdout), TimedOut: c.timedOut}
		unknown, err := stream.Events(output, func(kind string, _ []byte) error {
			switch kind {
			case "good":
				known++
				return nil
			case "bad":
				return errors.New("bad")
			}
			return stream.ErrUnknown
		})
		wrongError := (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err)
		if known != c.known || unknown != c.unknown || wrongError {
			t.Errorf("%q: got %d known, %d unknown and %v", c.stdout, known, unknown, err)
		}
	}
}

func TestCallsEndInAnyOrder(t *testing.T) {
	var got []string
	calls := stream.Calls{Emit: func(step schemas.Step) { got = append(got, step.Tool+step.Output) }}
	for _, id := range []string{"a", "b", "c"} {
		calls.Start(id, schemas.Step{Tool: id})
	}
	calls.Running("b").Output = " done"
	calls.Finish("b")
	calls.Finish("b")
	calls.Flush()
	if !slices.Equal(got, []string{"b done", "a", "c"}) {
		t.Errorf("got %q", got)
	}
}

func TestAPIFault(t *testing.T) {
	for _, c := range []struct {
		status  int
		message string
		want    adapter.FaultKind
	}{
		{401, "", adapter.Fatal},
		{403, "", adapter.Fatal},
		{404, "", adapter.Fatal},
		{400, "Invalid model name", adapter.Fatal},
		{402, "", adapter.OutOfQuota},
		{400, "Credit balance is too low", adapter.OutOfQuota},
		{429, "insufficient_quota", adapter.OutOfQuota},
		{429, "rate limit exceeded; request a quota increase", adapter.Transient},
		{429, "limiting requests (not your usage limit)", adapter.Transient},
		{400, "Prompt is too long", adapter.Transient},
		{503, "", adapter.Transient},
		{0, "connection refused", adapter.Transient},
	} {
		if got := stream.APIFault(c.status, c.message, "log in"); got.Kind != c.want {
			t.Errorf("%d %q: got %+v, want kind %d", c.status, c.message, got, c.want)
		}
	}
}
