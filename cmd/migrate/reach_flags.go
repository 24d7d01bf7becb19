package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// reachOptions are the flags that let a trial reach more than its own copy and its model.
type reachOptions struct {
	readable, mcp, connectable []string
}

func (o *reachOptions) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.readable, "allow-read", nil, "let the sandboxed agent read this `path`")
	flags.StringArrayVar(&o.mcp, "allow-mcp", nil, "let trials use the vault's MCP server of this `name`; it must work on the trial's own copy")
	flags.StringArrayVar(&o.connectable, "allow-connect", nil, "let the sandboxed agent connect to this local `port`, or the socket at this path")
}

// inheritReach takes each list that was left out from a run's settings.
func (o *reachOptions) inheritReach(flags *pflag.FlagSet, stored schemas.Settings) {
	if !flags.Changed("allow-read") {
		o.readable = slices.Clone(stored.Readable)
	}
	if !flags.Changed("allow-mcp") {
		o.mcp = slices.Clone(stored.MCP)
	}
	if !flags.Changed("allow-connect") {
		o.connectable = slices.Clone(stored.Connectable)
	}
}

// grant checks the flags and adds them to a bench's options. It makes their paths absolute, so that a run can store them.
func (o *reachOptions) grant(options *adapter.Options) error {
	for i, path := range o.readable {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("--allow-read: %w", err)
		}
		o.readable[i], _ = filepath.Abs(path)
	}
	for i, address := range o.connectable {
		if port, err := strconv.ParseUint(address, 10, 16); err == nil && port > 0 {
			options.Ports = append(options.Ports, int(port))
			continue
		}
		if info, err := os.Stat(address); err != nil || info.Mode().Type() != fs.ModeSocket {
			return fmt.Errorf("--allow-connect %s: give a port's number, such as 11434, or the path of a socket that exists", address)
		}
		o.connectable[i], _ = filepath.Abs(address)
		options.Sockets = append(options.Sockets, o.connectable[i])
	}
	slices.Sort(o.mcp)
	o.mcp = slices.Compact(o.mcp)
	options.Readable, options.MCP = slices.Concat(options.Readable, o.readable), o.mcp
	return nil
}

// announceReach says, before any trial starts, what trials go without and what they can reach unasked.
func announceReach(w io.Writer, manifest *schemas.Manifest, bench *adapter.Bench) {
	messages := doc.NewTerminal(w)
	if len(manifest.LeftOut) > 0 {
		messages.Wrap(doc.Unsure, "Left out: ", fmt.Sprintf("the vault's MCP servers (%s), which could reach your real notes. "+
			"Name one that works on the trial's own copy with --allow-mcp NAME.", strings.Join(manifest.LeftOut, ", ")))
	}
	if open := bench.LeftOpen(); len(open) > 0 && !manifest.Demo {
		messages.Wrap(doc.Unsure, "Still open to a trial: ", strings.Join(open, "; ")+".")
	}
}
