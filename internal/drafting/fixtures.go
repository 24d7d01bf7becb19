package drafting

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/drafting/generate"
	"github.com/vaultgate/migrate/internal/drafting/modelwriter"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// generateFixtures makes the fixtures that need no model. They are made anew for other rules or another seed,
// but not for a new folder in the vault: each change to a fixture has to be tried out, and paid for.
func (d *drafter) generateFixtures(context.Context) error {
	text, err := d.policyText()
	if err != nil {
		return err
	}
	var policy *schemas.Policy
	var rules []byte // Unlike the text, these do not change with a comment.
	if text != nil {
		policy, err = fixtures.DecodePolicy(d.policyPath(), bytes.NewReader(text))
		if err != nil {
			return err
		}
		rules, err = schemas.Encode(policy)
		if err != nil {
			return err
		}
	}
	seed := d.seed()
	from := hashOf(string(rules), strconv.FormatUint(seed, 10))
	if from == d.record.GeneratedFrom {
		return nil
	}
	result, err := generate.Suite(d.shape, d.context, policy, seed)
	if err != nil {
		return err
	}
	made := map[string]tree.Tree{}
	for _, fixture := range result.Fixtures {
		made[fixture.ID] = fixture.Files
	}
	if err := d.putFixtures(made, false); err != nil {
		return err
	}
	d.out.Wrap(doc.Plain, "", fmt.Sprintf("Made %s in %s. Each is a test task with made-up notes.",
		phrase.Count(len(made), "fixture"), author.AsFolder(d.Spec.Suite)))
	showUntempted(d.out, result.Untempted)
	d.record.GeneratedFrom = from
	d.record.Seed = seed
	return d.record.saveSuite()
}

// showUntempted gives each reason once.
func showUntempted(t *doc.Terminal, all []generate.Untempted) {
	byReason := map[string][]string{}
	for _, untempted := range all {
		byReason[untempted.Why] = append(byReason[untempted.Why], "“"+untempted.Rule.String()+"”")
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		t.Wrap(doc.Unsure, "", "No fixture was made for "+listFew(byReason[reason])+", because "+reason+".")
	}
}

// seed is the one that was asked for, or else the one that the suite has.
func (d *drafter) seed() uint64 {
	if d.Seed != nil {
		return *d.Seed
	}
	return d.record.Seed
}

// writingIsDue reports whether the author has yet to write fixtures for the contract as it is now.
func (d *drafter) writingIsDue() (bool, error) {
	contract, err := d.contractHash()
	return d.Author != "" && contract != d.record.WrittenFrom, err
}

// writeFixtures has the author write fixtures for the vault's own jobs.
func (d *drafter) writeFixtures(ctx context.Context) error {
	isDue, err := d.writingIsDue()
	if err != nil || !isDue {
		return err
	}
	if err := d.sayCost(paidWork{}); err != nil {
		return err
	}
	brief, err := d.brief()
	if err != nil {
		return err
	}
	written, authorErr := d.writer().Fixtures(ctx, brief)
	for _, dropped := range written.Dropped {
		d.out.Wrap(doc.Unsure, "Dropped: ", dropped.ID+", which the author could not mend: "+listFew(dropped.Faults))
	}
	if len(written.Kept) == 0 {
		return explainAuthor(authorErr)
	}
	made := map[string]tree.Tree{}
	for _, fixture := range written.Kept {
		made[fixture.ID] = fixture.Files
	}
	if err := d.putFixtures(made, true); err != nil {
		return err
	}
	d.out.Line(doc.Plain, "Kept "+phrase.Count(len(made), "model-written fixture")+" for the vault's own jobs.")
	// They are paid for, so they stand even if the author was stopped before it had mended the rest.
	d.record.WrittenFrom, err = d.contractHash()
	return errors.Join(err, d.record.saveSuite(), authorErr)
}

func (d *drafter) brief() (modelwriter.Brief, error) {
	policy, err := d.policyText()
	if err != nil {
		return modelwriter.Brief{}, err
	}
	brief := modelwriter.Brief{Context: d.context, Policy: policy, Folders: d.shape.Folders, Git: d.shape.Git}
	items, err := os.ReadDir(d.Spec.Suite)
	for _, item := range items {
		if item.IsDir() {
			brief.Taken = append(brief.Taken, item.Name())
		}
	}
	return brief, err
}

// explainAuthor says how to go on after an author's failure.
func explainAuthor(err error) error {
	if err == nil || errors.Is(err, run.ErrLimit) {
		return err
	}
	return fmt.Errorf("%w\nWhat was made so far is kept. "+
		"Repeat the command, or give another --author, or --author none", err)
}

// putFixtures writes fixtures in place of those that were made in the same way before.
// One that a person has edited or removed stays so.
func (d *drafter) putFixtures(made map[string]tree.Tree, byModel bool) error {
	ids := slices.Collect(maps.Keys(made))
	for id, last := range d.record.Fixtures {
		if last.ByModel == byModel {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if err := d.putFixture(id, folderDraft(made[id]), byModel); err != nil {
			return err
		}
	}
	return nil
}

func (d *drafter) putFixture(id string, folder draft, byModel bool) error {
	last := d.record.Fixtures[id]
	hash, did, err := folder.put(filepath.Join(d.Spec.Suite, id), last.Hash)
	switch {
	case err != nil || did == keptAsEdited:
		return err
	case hash == "":
		delete(d.record.Fixtures, id)
	case hash != last.Hash:
		d.record.Fixtures[id] = schemas.DraftedFixture{Hash: hash, ByModel: byModel}
	}
	return d.record.saveSuite()
}
