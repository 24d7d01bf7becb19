package modelwriter

import (
	"context"
	_ "embed" // for the prompt
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/drafting/rules"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

//go:embed policy_prompt.txt
var policyPrompt string

// Policy has the model draft a policy from a context, given the names of the vault's folders.
// On an error it still returns what was usable so far.
func (w Writer) Policy(ctx context.Context, files tree.Tree, folders []string) (rules.Draft, error) {
	contractFiles, skills, err := fixtures.RuleFiles(files, harnesses.Files())
	if err != nil {
		return rules.Draft{}, err
	}
	if len(contractFiles) == 0 {
		return rules.Draft{}, errors.New("the context has no contract, such as AGENTS.md or CLAUDE.md, to draft rules from")
	}
	folders = foldersToShow(folders)
	contract, err := rules.ReadContract(files, slices.Concat(contractFiles, skills), folders)
	if err != nil {
		return rules.Draft{}, err
	}
	review := policyReview{contract: contract, author: w.Model}
	_, err = w.work(ctx, job{
		doing:  "drafting the policy",
		files:  folderForPolicy(files, folders),
		prompt: policyPrompt + policyLists(contractFiles, skills, folders),
		review: review.review,
	})
	if err == nil && review.unusable != nil {
		err = fmt.Errorf("the author %s wrote no usable policy in %d turns: %w", w.Model, mostTurns, review.unusable)
	}
	return review.draft, err
}

// foldersToShow puts the shallowest first, since a long list is cut short.
func foldersToShow(folders []string) []string {
	var shown []string
	for _, folder := range folders {
		if glob.Contained(folder) && glob.Clean(folder) != "." {
			shown = append(shown, glob.Clean(folder))
		}
	}
	slices.Sort(shown)
	slices.SortStableFunc(shown, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return slices.Compact(shown)
}

// mostPolicyFolders keeps a vault of thousands of folders from filling the prompt.
const mostPolicyFolders = 200

func folderForPolicy(files tree.Tree, folders []string) tree.Tree {
	workFolder := tree.Tree{}
	for _, folder := range folders[:min(len(folders), mostPolicyFolders)] {
		workFolder[path.Join(contextFolder, folder)] = tree.Entry{Kind: tree.Folder}
	}
	author.PutUnder(workFolder, contextFolder, files)
	delete(workFolder, path.Join(contextFolder, fixtures.PolicyFile))
	return workFolder
}

// policyLists ends the prompt. The folders are listed, since a CLI's search for files shows no empty one.
func policyLists(contract, skills, folders []string) string {
	const mostFiles = 60
	var text strings.Builder
	list := func(heading string, names []string, most int) {
		if len(names) > 0 {
			fmt.Fprintf(&text, "\n%s\n- %s\n", heading, strings.Join(phrase.Few(names, most), "\n- "))
		}
	}
	list("The contract, in context/. Read all of it:", contract, mostFiles)
	list("Skills and commands, in context/. Search them only for rules that hold in every task:", skills, mostFiles)
	list("The vault's folders:", folders, mostPolicyFolders)
	return text.String()
}
