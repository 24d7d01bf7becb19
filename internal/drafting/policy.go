package drafting

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/drafting/rules"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// draftsPolicy is false if the user named a policy, or the vault has its own.
func (d *drafter) draftsPolicy() bool {
	isNamed := d.Spec.Policy != "" && d.Spec.Policy != fixtures.ContextPolicy
	return !isNamed && d.record.Context[fixtures.PolicyFile] == ""
}

func (d *drafter) policyPath() string {
	if d.Spec.Policy == "" || d.Spec.Policy == fixtures.ContextPolicy {
		return filepath.Join(d.Spec.Context, fixtures.PolicyFile)
	}
	return d.Spec.Policy
}

// policyText is empty if there is no policy.
func (d *drafter) policyText() ([]byte, error) {
	if d.Spec.Policy == fixtures.NoPolicy {
		return nil, nil
	}
	text, err := os.ReadFile(d.policyPath())
	if errors.Is(err, fs.ErrNotExist) && d.draftsPolicy() {
		return nil, nil
	}
	return text, err
}

// namedPolicy is the file that the user gave with --policy, or "".
func (d *drafter) namedPolicy() string {
	if d.Spec.Policy == fixtures.ContextPolicy || d.Spec.Policy == fixtures.NoPolicy {
		return ""
	}
	return d.Spec.Policy
}

// checkNamedPolicy finds a mistake in --policy before anything is made.
func (d *drafter) checkNamedPolicy() error {
	if d.namedPolicy() == "" {
		return nil
	}
	_, err := fixtures.ReadPolicy(d.Spec.Policy)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: no such file; check --policy, or leave it out to have one drafted", d.Spec.Policy)
	}
	return err
}

// contractHash identifies all the prose that tells an agent what to do.
func (d *drafter) contractHash() (string, error) {
	contract, skills, err := fixtures.RuleFiles(d.context, harnesses.Files())
	if err != nil {
		return "", err
	}
	files := tree.Tree{}
	for _, name := range slices.Concat(contract, skills) {
		files[name] = d.context[name]
	}
	return files.Hash()
}

// draftPolicy writes the policy, unless the one that is there is up to date or is a person's.
func (d *drafter) draftPolicy(ctx context.Context) error {
	if !d.draftsPolicy() {
		return nil
	}
	fromSettings, err := rules.FromSettings(d.context)
	if err != nil {
		return err
	}
	fromSettings.RefusePersonal(d.Files, d.context, harnesses.Files())
	from, err := d.policyInputs(fromSettings)
	if err != nil {
		return err
	}
	present, err := hashAt(d.policyPath())
	if err != nil {
		return err
	}
	if present == "" && d.record.Policy.Hash != "" {
		d.record.Policy = schemas.DraftedPolicy{} // To remove the file is to ask for a new one.
	}
	if !d.policyIsDue(present, from) {
		return nil
	}
	if d.Author == "" {
		return d.putPolicy(fromSettings, schemas.DraftedPolicy{From: from})
	}
	if err := d.sayCost(paidWork{policy: true}); err != nil {
		return err
	}
	fromContract, err := d.writer().Policy(ctx, d.context, d.shape.Folders)
	fromContract.Cite(fixtures.Contract, d.ownersContract())
	if err == nil {
		return d.putPolicy(fromSettings.With(fromContract), schemas.DraftedPolicy{From: from, ByModel: true})
	}
	if present != "" {
		return explainAuthor(err) // An unfinished draft may lack rules that the earlier one has.
	}
	return errors.Join(explainAuthor(err), d.putPolicy(fromSettings.With(fromContract), schemas.DraftedPolicy{}))
}

// ownersContract is the vault's own name for the main contract, of which the context has a copy under each CLI's.
func (d *drafter) ownersContract() string {
	if d.Files[fixtures.Contract].Kind != tree.Absent {
		return fixtures.Contract
	}
	copied, _ := d.context[fixtures.Contract].Text() // If it cannot be read, it keeps its name.
	for _, name := range d.context.Paths() {
		own, _ := d.Files[name].Text()
		if own != "" && own == copied {
			return name
		}
	}
	return fixtures.Contract
}

// policyIsAsDrafted reports whether the policy is one that no person has written or edited.
func (d *drafter) policyIsAsDrafted() (bool, error) {
	if !d.draftsPolicy() {
		return false, nil
	}
	present, err := hashAt(d.policyPath())
	return present == d.record.Policy.Hash, err
}

func (d *drafter) policyInputs(fromSettings rules.Draft) (string, error) {
	contract, err := d.contractHash()
	if err != nil {
		return "", err
	}
	settings, err := fromSettings.YAML()
	return hashOf(contract, string(settings)), err
}

// policyIsDue also says where a policy that must be kept may be out of date.
func (d *drafter) policyIsDue(present, from string) bool {
	last := d.record.Policy
	isStale := last.From != from
	lacksAuthor := d.Author != "" && !last.ByModel
	isEdited := present != last.Hash
	wouldLoseRules := last.ByModel && d.Author == ""
	if !isEdited && !wouldLoseRules {
		return isStale || lacksAuthor
	}
	const advice = "Read it through, or remove it to have it drafted afresh."
	switch {
	case isStale && last.From != "":
		d.out.Wrap(doc.Unsure, "Kept: ", d.policyPath()+", though the contract has changed since it was drafted. "+advice)
	case lacksAuthor:
		d.out.Wrap(doc.Unsure, "Kept: ", d.policyPath()+", which is yours, so no model read the contract for it. "+advice)
	}
	return false
}

func (d *drafter) putPolicy(drafted rules.Draft, made schemas.DraftedPolicy) error {
	var file draft
	if !drafted.IsEmpty() {
		text, err := drafted.YAML()
		if err != nil {
			return err
		}
		file = fileDraft(tree.Text(string(text)))
	}
	var err error
	made.Hash, _, err = file.put(d.policyPath(), d.record.Policy.Hash)
	if err != nil {
		return err
	}
	drafted.ShowRefused(d.out)
	d.record.Policy = made
	return d.record.saveContext()
}
