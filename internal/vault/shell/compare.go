package shell

import (
	"path"
	"slices"
	"strings"
)

// Match says how a command line relates to a required command.
type Match int

// Each Match proves more than the one before.
const (
	Absent    Match = iota // the line does not run it
	Masked                 // it is one of the line's commands, but the line's status says nothing of its status
	OnSuccess              // status 0 of the line proves its status 0; another status proves nothing
	Exact                  // the line's status is its status
)

// Compare says whether line runs required, and what the line's status proves about it.
// root is the vault's absolute path as the agent saw it (may be ""), and dir the vault-relative
// folder that the line started in.
func Compare(required, line, root, dir string) Match {
	if strings.TrimSpace(required) == strings.TrimSpace(line) {
		return Exact
	}
	wanted := commandsOf(required, root)
	if len(wanted) == 0 {
		return Absent
	}
	f := NewVault(root, nil, nil).start(line, dir, nil)
	f.requiredText = strings.TrimSpace(required)
	f.line(line)
	match := max(f.verbatimMatch, matchInOrder(wanted, f.commands()))
	if f.overBudget() {
		return min(match, Masked) // the part left unread may run it again
	}
	return match
}

// matchInOrder finds the last occurrence of the wanted commands among those that ran.
func matchInOrder(wanted, ran []*command) Match {
	match := Exact
	sameShape := len(wanted) == len(ran) // the same commands, joined in the same way
	at := len(ran) - 1
	for _, want := range slices.Backward(wanted) {
		for at >= 0 && !ran[at].is(want) {
			at--
		}
		if at < 0 {
			return Absent
		}
		if want.match > Masked {
			match = min(match, ran[at].match)
		}
		sameShape = sameShape && ran[at].match == want.match
		at--
	}
	switch {
	case wanted[len(wanted)-1].match == Masked: // as in `! grep x`, which no status of grep proves
		return Masked
	case sameShape:
		return Exact
	}
	return match
}

// Runs reports whether this Run effect is the required command (for a compound one, its last command).
func (e Effect) Runs(required string) bool {
	if e.command == nil {
		return false
	}
	wanted := e.command.vault.lastCommandOf(required)
	return wanted != nil && e.command.is(wanted)
}

// lastCommandOf gives the last command of a required line, or nil if it has none.
func (v *Vault) lastCommandOf(required string) *command {
	wanted, ok := v.requiredCommands[required]
	if !ok {
		wanted = commandsOf(required, v.root)
		v.requiredCommands[required] = wanted
	}
	if len(wanted) == 0 {
		return nil
	}
	last := *wanted[len(wanted)-1]
	if path.IsAbs(last.program) {
		last.program, _ = v.locate(last.program, followLink) // the effect's program went through links
	}
	return &last
}

// Proof says what the status of its line proves about this Run effect's command.
func (e Effect) Proof() Match {
	if e.command == nil {
		return Absent
	}
	return e.command.match
}
