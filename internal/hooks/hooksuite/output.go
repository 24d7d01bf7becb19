package hooksuite

import (
	"context"
	"strings"

	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/text/phrase"
)

// How much of each stream is judged, and how much of it a failure shows.
const (
	keptOutputBytes  = 4 << 20
	shownOutputBytes = 400
)

// output is how a process ended, and the start of what it printed.
type output struct {
	process.Result
	stdout, stderr head
}

func execute(ctx context.Context, spec process.Spec) (output, error) {
	var out output
	spec.Stdout = &out.stdout
	spec.Stderr = &out.stderr
	result, err := process.Run(ctx, spec)
	out.Result = result
	return out, err
}

func (o output) shown() string {
	return strings.TrimSpace(o.stderr.shown() + "\n" + o.stdout.shown())
}

// head keeps the start of a stream, and drops the rest.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	room := keptOutputBytes - len(*h)
	*h = append(*h, data[:min(len(data), room)]...)
	return len(data), nil
}

func (h *head) shown() string {
	return phrase.Shorten(strings.TrimSpace(string(*h)), shownOutputBytes)
}
