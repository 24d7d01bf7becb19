package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// holdForArms finds where the arms were not what the run says they are.
func (d *decision) holdForArms() {
	d.holdForChangedModel(schemas.Incumbent, d.Incumbent)
	d.holdForChangedModel(schemas.Candidate, d.Candidate)
	d.holdForWrongModels()
	d.holdForUnmatchedSettings()
}

func (d *decision) holdForChangedModel(name string, arm schemas.ArmResult) {
	if len(arm.ServedModels) > 1 {
		text := fmt.Sprintf("The %s's model changed between trials: %s.", name, strings.Join(arm.ServedModels, ", "))
		d.addHold(schemas.ModelChanged, name, text, runAgain("naming an exact model version"))
	}
}

// holdForWrongModels holds if the arms had nothing to tell them apart, or else if one had another model than it names.
func (d *decision) holdForWrongModels() {
	if d.manifest.IsRecheck() {
		return // It has one model on purpose, and is there to find out what another served model does.
	}
	text := d.oneModelInBoth()
	if text != "" && len(d.differencesIn(harnessSetting, effortSetting, endpointSetting)) == 0 {
		d.addHold(schemas.SameModel, "", text, runAgain("with two different models"))
		return
	}
	d.holdForOtherModel(schemas.Incumbent, d.Incumbent)
	d.holdForOtherModel(schemas.Candidate, d.Candidate)
}

// oneModelInBoth says why the arms seem to have had one model, or is empty.
func (d *decision) oneModelInBoth() string {
	for _, model := range d.Candidate.ServedModels {
		if slices.Contains(d.Incumbent.ServedModels, model) {
			return "Both arms were served the same model, " + model + "."
		}
	}
	if d.Incumbent.Model == d.Candidate.Model {
		return "Both arms name the same model, " + d.Candidate.Model + "."
	}
	for _, incumbent := range bestNames(d.Incumbent) {
		for _, candidate := range bestNames(d.Candidate) {
			if mayBeOneModel(incumbent, candidate) {
				return fmt.Sprintf("Both arms may have had the same model, under the names %s and %s.", incumbent, candidate)
			}
		}
	}
	return ""
}

// bestNames are those that were served, or else the one that was asked for.
func bestNames(arm schemas.ArmResult) []string {
	if len(arm.ServedModels) > 0 {
		return arm.ServedModels
	}
	return []string{arm.Model}
}

func (d *decision) holdForOtherModel(name string, arm schemas.ArmResult) {
	if len(arm.ServedModels) != 1 {
		return // With several, the changed model holds the gate already.
	}
	served := arm.ServedModels[0]
	if countsAs(d.manifest, arm.Model, served) {
		return
	}
	text := fmt.Sprintf("The %s is %s, but its trials were served by %s.", name, arm.Model, served)
	d.addHold(schemas.OtherModelServed, name, text, schemas.Next{
		Advice: "Check the model's name and your provider's routing, and run the gate again. " +
			"Only if both names are one model, say so.",
		Command: "migrate decide RUN --alias " + shell.Quote(arm.Model+"="+served) + " --note TEXT",
	})
}

func (d *decision) holdForUnmatchedSettings() {
	_, harnessesDiffer := d.differenceIn(harnessSetting)
	declaresHarness := d.isDeclaredToDiffer(harnessSetting)
	d.holdForSetting(harnessSetting, declaresHarness)
	d.holdForSetting(versionSetting, declaresHarness && harnessesDiffer || d.manifest.IsRecheck())
	d.holdForSetting(effortSetting, d.isDeclaredToDiffer(effortSetting))
	d.holdForSwappedSetting(harnessSetting)
	d.holdForSwappedSetting(effortSetting)
}

// holdForSetting holds if a setting varies within an arm, or between the arms where it may not.
func (d *decision) holdForSetting(setting armSetting, mayDiffer bool) {
	incumbent := d.shownIn(schemas.Incumbent, setting)
	candidate := d.shownIn(schemas.Candidate, setting)
	values := slices.Compact(slices.Sorted(slices.Values(slices.Concat(incumbent, candidate))))
	variesInAnArm := len(incumbent) > 1 || len(candidate) > 1
	if len(values) < 2 || mayDiffer && !variesInAnArm {
		return
	}
	next := runAgain("with matched settings")
	if !variesInAnArm && setting.name == schemas.HarnessSetting {
		next = runAgain("with matched settings, or declare the difference with --candidate MODEL,harness=NAME")
	}
	text := fmt.Sprintf("The trials differ in %s: %s.", settingTitles[setting.name], strings.Join(values, ", "))
	d.addHold(schemas.SettingsDiffer, string(setting.name), text, next)
}

// holdForSwappedSetting finds an arm whose trials were made as the other arm's should be, as an import can cause.
func (d *decision) holdForSwappedSetting(setting armSetting) {
	for _, pair := range [][2]string{{schemas.Incumbent, schemas.Candidate}, {schemas.Candidate, schemas.Incumbent}} {
		arm := pair[0]
		own := setting.declared(d.manifest, arm)
		others := setting.declared(d.manifest, pair[1])
		if own == "" || own == others || !slices.Equal(d.shownIn(arm, setting), []string{others}) {
			continue
		}
		text := fmt.Sprintf("The %s's %s is %s, but its trials had %s.", arm, settingTitles[setting.name], own, others)
		d.addHold(schemas.SettingsDiffer, string(setting.name), text, runAgain("with each trial in its own arm"))
		return
	}
}
