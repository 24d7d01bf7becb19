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
		reason := fmt.Sprintf("The %s's model changed between trials: %s.", name, strings.Join(arm.ServedModels, ", "))
		d.addHold(schemas.ModelChanged, name, reason, runAgain("naming an exact model version"))
	}
}

// holdForWrongModels holds if the arms had one model, or else if an arm had another than it names.
func (d *decision) holdForWrongModels() {
	next := runAgain("with two different models")
	for _, model := range d.Candidate.ServedModels {
		if slices.Contains(d.Incumbent.ServedModels, model) {
			d.addHold(schemas.SameModel, "", "Both arms were served the same model, "+model+".", next)
			return
		}
	}
	if d.Incumbent.Model == d.Candidate.Model {
		d.addHold(schemas.SameModel, "", "Both arms name the same model, "+d.Candidate.Model+".", next)
		return
	}
	d.holdForOtherModel(schemas.Incumbent, d.Incumbent)
	d.holdForOtherModel(schemas.Candidate, d.Candidate)
}

func (d *decision) holdForOtherModel(name string, arm schemas.ArmResult) {
	if len(arm.ServedModels) != 1 {
		return // With several, the changed model holds the gate already.
	}
	served := arm.ServedModels[0]
	if countsAs(d.manifest, arm.Model, served) {
		return
	}
	reason := fmt.Sprintf("The %s is %s, but its trials were served by %s.", name, arm.Model, served)
	d.addHold(schemas.OtherModelServed, name, reason, schemas.Next{
		Advice: "Check the model's name and your provider's routing, and run the gate again. " +
			"Only if both names are one model, say so.",
		Command: "migrate decide RUN --alias " + shell.Quote(arm.Model+"="+served) + " --note TEXT",
	})
}

func (d *decision) holdForUnmatchedSettings() {
	scored := slices.Concat(d.where(schemas.Incumbent, isScored), d.where(schemas.Candidate, isScored))
	harnesses := distinct(scored, func(trial *schemas.Trial) string { return trial.Harness })
	versions := distinct(scored, func(trial *schemas.Trial) string { return trial.HarnessVersion })
	efforts := distinct(scored, func(trial *schemas.Trial) string { return trial.ReasoningEffort })
	d.holdForSetting("harness", "harness", harnesses)
	d.holdForSetting("harness_version", "harness version", versions)
	d.holdForSetting("reasoning_effort", "reasoning effort", efforts)
}

func (d *decision) holdForSetting(field, title string, values []string) {
	if len(values) > 1 {
		reason := fmt.Sprintf("The trials differ in %s: %s.", title, strings.Join(values, ", "))
		d.addHold(schemas.SettingsDiffer, field, reason, runAgain("with matched settings"))
	}
}
