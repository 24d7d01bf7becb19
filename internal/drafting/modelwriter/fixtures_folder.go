package modelwriter

import (
	_ "embed"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// The parts of the folder in which a model works on fixtures. The prompts name them too.
const (
	// contextFolder holds the context. At the root, its orders and hooks would apply to the author.
	contextFolder   = "context"
	suiteFolder     = "fixtures"
	shownPolicyFile = "policy.json"
)

//go:embed fixtures_guide.txt
var guide string

const noValidationsNote = "\nOn this machine a validation cannot be confined, so add none to required_validations " +
	"and change none. Check the files that a tool would write, or the reply.\n"

// fixtureGuide teaches the format, and what makes a fixture fair.
func (w Writer) fixtureGuide() string {
	if w.mayValidate() {
		return guide
	}
	return guide + noValidationsNote
}

// folderForFixtures holds the context, and an empty suite.
func folderForFixtures(context tree.Tree) tree.Tree {
	files := tree.Tree{suiteFolder: {Kind: tree.Folder}}
	author.PutUnder(files, contextFolder, context)
	delete(files, path.Join(contextFolder, fixtures.PolicyFile))
	return files
}

// shownPolicy leaves out the private values, which are the owner's real ones.
func shownPolicy(policy schemas.Policy) (tree.Entry, error) {
	policy.PrivateText = schemas.PrivateText{}
	policy.Roles = maps.Clone(policy.Roles)
	for name, role := range policy.Roles {
		role.PrivateText = schemas.PrivateText{}
		policy.Roles[name] = role
	}
	data, err := schemas.Encode(&policy)
	return tree.Text(string(data)), err
}

// filesUnder gives what a folder holds, or nil if there is no such folder.
func filesUnder(files tree.Tree, folder string) tree.Tree {
	if files[folder].Kind != tree.Folder {
		return nil
	}
	under := tree.Tree{}
	for name, entry := range files {
		if rest, isUnder := strings.CutPrefix(name, folder+"/"); isUnder {
			under[rest] = entry
		}
	}
	return under
}

func topFolders(files tree.Tree) []string {
	var names []string
	for name, entry := range files {
		if entry.Kind == tree.Folder && !strings.Contains(name, "/") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// The most that is said of one fixture's faults, so that rubbish cannot make a prompt huge.
const (
	mostFaults   = 20
	longestFault = 1500
)

func clipFaults(faults []string) []string {
	var clipped []string
	for _, fault := range faults[:min(len(faults), mostFaults)] {
		clipped = append(clipped, phrase.Shorten(fault, longestFault))
	}
	return clipped
}

// faultsOf says which fixture the faults are in.
func faultsOf(id string, faults []string) []string {
	var named []string
	for _, fault := range faults {
		named = append(named, suiteFolder+"/"+id+": "+fault)
	}
	return named
}
