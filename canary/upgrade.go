package canary

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

// upgrade completes a task's findings from the first release, which kept no file's name that held a private value.
// Without it, a ruling on one such file would cover another that reads alike.
func upgrade(observed *schemas.Observation, want schemas.Expected) {
	if !slices.ContainsFunc(observed.Findings, func(f schemas.LiveFinding) bool { return f.Kind == "" }) {
		return
	}
	observed.Upgrade()
	realNames := map[string][]string{}
	for _, change := range observed.Changes {
		shown := prose.Redact(change.Path, want.PrivateText.Values)
		if shown != change.Path {
			realNames[shown] = append(realNames[shown], change.Path)
		}
	}
	for i := range observed.Findings {
		finding := &observed.Findings[i]
		finding.PrivatePath = pickRealName(realNames[finding.Path], finding.Evidence)
		finding.PrivateFrom = pickRealName(realNames[finding.From], finding.Evidence)
	}
}

// pickRealName picks the only name, or the only one that the evidence shows. It is empty where that cannot be told.
func pickRealName(names []string, evidence string) string {
	if len(names) > 1 {
		notShown := func(name string) bool { return !strings.Contains(evidence, name) }
		names = slices.DeleteFunc(slices.Clone(names), notShown)
	}
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

// spellings gives the ways in which a finding may name a file.
// One that could not be upgraded knows it only without its private values.
func spellings(name string, want schemas.Expected) []string {
	return []string{name, prose.Redact(name, want.PrivateText.Values)}
}
