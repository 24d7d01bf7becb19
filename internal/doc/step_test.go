package doc

import (
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestAStepNamesWhatTheReaderMustFillIn(t *testing.T) {
	next := schemas.Next{Command: "migrate canary start --run RUN --vault VAULT"}
	for got, want := range map[Step]Step{
		StepIn("MY RUN", next): {
			Command: "migrate canary start --run 'MY RUN' --vault VAULT",
			Caption: "Fill in VAULT yourself.",
		},
		StepIn("a", schemas.Next{Command: "merge RUN OTHER_SHARDS... --out NEW"}): {
			Command: "merge a OTHER_SHARDS... --out NEW",
			Caption: "Fill in OTHER_SHARDS and NEW yourself.",
		},
		StepAnywhere(next): {
			Command: next.Command,
			Caption: "RUN stands for the run's folder. Fill in VAULT yourself.",
		},
	} {
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
