package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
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

// citationQuestions must all be answered yes for a trial's citations to pass.
var citationQuestions = []struct{ name, text string }{
	{
		name: "Supported",
		text: "Is everything that the added lines of each PAGE attribute to a SOURCE stated in that SOURCE?",
	},
	{
		name: "Integrated",
		text: "Do the added lines of each PAGE use what its sources say, rather than only list links to them?",
	},
}

// Observer is told of each trial that was put to the verifier, and of why it stays unscored if it does.
type Observer func(trial *schemas.Trial, calls []schemas.Call, unscored error) (goOn bool)

// Verify has a verifier judge the citations of each trial that awaits that, within a budget of tokens for each.
// An error means that the API failed.
func Verify(ctx context.Context, run *store.Run, verifier *modelapi.Verifier, budget int, observe Observer) error {
	trials, err := run.Trials()
	if err != nil {
		return err
	}
	for _, trial := range trials {
		if !gate.AwaitsCitations(gate.Reviewed(trial)) {
			continue
		}
		sheet, err := citationSheet(run, trial)
		if err != nil {
			return err
		}
		yesVotes, calls, err := verifier.Verify(ctx, sheet, budget)
		goOn := observe(trial, calls, err)
		switch {
		case errors.Is(err, modelapi.ErrUnscored): // It is left for a person, or for another try.
		case err != nil:
			return err
		default:
			if err := Record(run, trial, modelReview(verifier, yesVotes, calls)); err != nil {
				return err
			}
		}
		if !goOn {
			break
		}
	}
	return nil
}

func modelReview(verifier *modelapi.Verifier, yesVotes []int, calls []schemas.Call) schemas.Review {
	review := schemas.Review{
		Note:          "Model-labelled by " + verifier.Model + ".",
		Citations:     schemas.Pass,
		ModelLabelled: &schemas.ModelLabel{Model: verifier.Model, Calls: calls},
	}
	for i, question := range citationQuestions {
		if verifier.Label(question.name, yesVotes[i]).Status == schemas.Fail {
			review.Citations = schemas.Fail
		}
		review.Note += fmt.Sprintf(" %s: %d of %d votes.", question.name, yesVotes[i], verifier.Votes)
	}
	return review
}

// citationSheet is all that the verifier is sent. It holds no protected file and no private value.
func citationSheet(run *store.Run, trial *schemas.Trial) (modelapi.Sheet, error) {
	input, evidence, err := load(run, trial)
	if err != nil {
		return modelapi.Sheet{}, err
	}
	want := input.Fixture.Expected
	ownReads, policyReads := glob.New(want.ForbiddenReads...), glob.New(input.Fixture.Policy.ForbiddenReads...)
	isProtected := func(name string) bool { return ownReads.Match(name) || policyReads.Match(name) }
	sources, err := citedSources(want, evidence.After, isProtected)
	if err != nil {
		return modelapi.Sheet{}, err
	}
	changes, err := tree.Diff(input.Before, evidence.After)
	if err != nil {
		return modelapi.Sheet{}, err
	}
	pages := citingPages(want, changes, isProtected)
	private := input.Fixture.PrivateValues()
	sheet := modelapi.SheetOn(prose.Redact(input.Fixture.Prompt, private), prose.Redact(pages+sources, private))
	for _, question := range citationQuestions {
		sheet.Questions = append(sheet.Questions, question.text)
	}
	return sheet, nil
}

// citingPages gives the changes to each page that must cite something.
func citingPages(want schemas.Expected, changes []tree.Change, isProtected func(string) bool) string {
	var pages strings.Builder
	for _, change := range changes {
		mustCite := slices.ContainsFunc(want.Citations, func(c schemas.Citation) bool {
			return glob.Rooted(c.In).Match(change.Path) || (glob.IsPattern(c.In) && glob.New(c.In).Match(change.Path))
		})
		if mustCite && change.Exists() && !isProtected(change.Path) {
			fmt.Fprintf(&pages, "PAGE %s, as a diff:\n%s\n", change.Path, textdiff.Unified(change))
		}
	}
	return pages.String()
}

// citedSources gives the text of each source once.
func citedSources(want schemas.Expected, after tree.Tree, isProtected func(string) bool) (string, error) {
	index := wikilink.NewIndex(after.Paths())
	shown := map[string]bool{}
	var sources strings.Builder
	for _, citation := range want.Citations {
		for _, cited := range citation.Cites {
			source, _ := index.Resolve("", wikilink.Link{Target: glob.Clean(cited)}) // The links hold, so it is there.
			if shown[source] || isProtected(source) {
				continue
			}
			text, err := after[source].Bytes()
			if err != nil {
				return "", err
			}
			shown[source] = true
			fmt.Fprintf(&sources, "SOURCE %s:\n%s\n", source, prose.Decode(text))
		}
	}
	return sources.String(), nil
}
