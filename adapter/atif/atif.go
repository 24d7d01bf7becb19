// Package atif reads a trajectory in the Agent Trajectory Interchange Format,
// version 1. It starts no agent, and refuses the draft of version 2.
package atif

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

// A trajectory is one JSON document, so it is read whole.
const maxBytes = 256 << 20

// ErrOtherFormat is returned for a file that is no trajectory at all.
var ErrOtherFormat = errors.New("it is no ATIF trajectory")

// Read is an [adapter.Reader].
func Read(_ adapter.Turn, output adapter.Output, emit func(schemas.Step)) (adapter.Reply, error) {
	root, err := load(output.Stdout)
	if err != nil {
		return adapter.Reply{}, err
	}
	r := reader{Reading: stream.NewReading(adapter.Turn{}, emit), root: root, seen: map[*trajectory]bool{}}
	r.readTrajectory(root)
	if !r.rootSpoke {
		return r.Reply, errors.New("it holds no step of the agent's")
	}
	subagentsSeen := len(r.seen) - 1
	if r.delegations > subagentsSeen {
		r.Gap(subagentElsewhere)
	}
	// The file's own totals outrank the sum of its steps.
	totals := metrics(root.Totals).usage()
	r.Usage = schemas.Usage{
		Tokens:  cmp.Or(totals.Tokens, r.Usage.Tokens),
		CostUSD: cmp.Or(totals.CostUSD, r.Usage.CostUSD),
	}
	return r.Reply, nil
}

// load checks the format before the size, since a log of another format may be larger.
func load(from io.Reader) (*trajectory, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxBytes+1))
	if err != nil {
		return nil, err
	}
	text := prose.Decode(data)
	version := versionOf(text)
	switch {
	case version == "":
		return nil, ErrOtherFormat
	case !strings.HasPrefix(version, "ATIF-v1."):
		return nil, fmt.Errorf("it is %s, and only ATIF v1 is read, not the v2 draft; export it as v1", version)
	case len(data) > maxBytes:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)
	}
	var root trajectory
	if err := stream.Decode([]byte(text), &root); err != nil {
		return nil, err
	}
	return &root, nil
}

// versionOf finds the version even in a trajectory that is damaged or cut short. It is empty if there is none.
func versionOf(text string) string {
	match := regexp.MustCompile(`"schema_version"\s*:\s*"(ATIF-[^"]{1,40})"`).FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	return match[1]
}
