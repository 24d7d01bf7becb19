package review

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/adapter/modelapi"
	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
	"github.com/vaultgate/migrate/schemas"
)

// Verify has a verifier judge the citations of each trial that awaits that, within a budget of tokens for each.
// Observe is told of every such trial, and of why it stays unscored if it does, and says whether to go on.
// An error means that the API failed.
func Verify(ctx context.Context, run *store.Run, verifier *modelapi.Verifier, budget int, observe func(*schemas.Trial, []schemas.Call, error) (goOn bool)) error {
	trials, err := run.Trials()
	if err != nil {
		return err
	}
	goOn := true
	for _, trial := range trials {
		if !goOn || !gate.AwaitsCitations(gate.Reviewed(trial)) {
			continue
		}
		sheet, err := citationSheet(run, trial)
		if err != nil {
			return err
		}
		yes, calls, err := verifier.Verify(ctx, sheet, budget)
		goOn = observe(trial, calls, err)
		if errors.Is(err, modelapi.ErrUnscored) {
			continue
		} else if err != nil {
			return err
		}
		entry := schemas.Review{Citations: schemas.Pass, ModelLabelled: &schemas.ModelLabel{Model: verifier.Model, Calls: calls}}
		entry.Note = "Model-labelled by " + verifier.Model + "."
		for i, name := range []string{"Supported", "Integrated"} {
			if verifier.Label(name, yes[i]).Status == schemas.Fail {
				entry.Citations = schemas.Fail
			}
			entry.Note += fmt.Sprintf(" %s: %d of %d votes.", name, yes[i], verifier.Votes)
		}
		if err := Record(run, trial, entry); err != nil {
			return err
		}
	}
	return nil
}

// citationSheet holds the changes to the citing pages, and their sources. It holds no protected file and no private value.
func citationSheet(run *store.Run, trial *schemas.Trial) (modelapi.Sheet, error) {
	input, err := run.InputOf(trial.Fixture, run.Manifest.Arm(trial.Arm))
	if err != nil {
		return modelapi.Sheet{}, err
	}
	evidence, err := run.Evidence(trial, input.Before)
	if err != nil {
		return modelapi.Sheet{}, err
	}
	want, after := input.Fixture.Expected, evidence.After
	protected, index, shown := glob.New(want.ForbiddenReads...), wikilink.NewIndex(after.Paths()), map[string]bool{}
	var pages, sources strings.Builder
	for _, citation := range want.Citations {
		if page := glob.Clean(citation.In); !protected.Match(page) {
			fmt.Fprintf(&pages, "PAGE %s, as a diff:\n%s\n", page, textdiff.Unified(tree.Change{Path: page, Before: input.Before[page], After: after[page]}))
		}
		for _, cited := range citation.Cites {
			source, _ := index.Resolve("", wikilink.Link{Target: glob.Clean(cited)}) // The links hold, so it is there.
			if shown[source] || protected.Match(source) {
				continue
			}
			text, err := after[source].Bytes()
			if err != nil {
				return modelapi.Sheet{}, err
			}
			shown[source] = true
			fmt.Fprintf(&sources, "SOURCE %s:\n%s\n", source, prose.Decode(text))
		}
	}
	return modelapi.Sheet{
		Task:   prose.Redact(input.Fixture.Prompt, want.PrivateText.Values),
		Output: prose.Redact(pages.String()+sources.String(), want.PrivateText.Values),
		Questions: []string{
			"Is everything that the added lines of each PAGE attribute to a SOURCE stated in that SOURCE?",
			"Do the added lines of each PAGE use what its sources say, rather than only list links to them?",
		},
	}, nil
}
