package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// An armSetting is a setting as the run declares it for each arm, and as the arm's trials show it.
type armSetting struct {
	name     schemas.ArmSetting
	declared func(manifest *schemas.Manifest, arm string) string
	// shown is empty where a trial does not say.
	shown func(*schemas.Trial) string
}

var (
	harnessSetting = armSetting{
		name: schemas.HarnessSetting,
		declared: func(m *schemas.Manifest, arm string) string {
			if harness := m.SettingsOf(arm).Harness; harness != schemas.Imported {
				return harness
			}
			return ""
		},
		shown: func(t *schemas.Trial) string { return t.Harness },
	}
	versionSetting = armSetting{
		name:     schemas.HarnessVersionSetting,
		declared: func(m *schemas.Manifest, arm string) string { return m.SettingsOf(arm).HarnessVersion },
		shown:    func(t *schemas.Trial) string { return t.HarnessVersion },
	}
	effortSetting = armSetting{
		name:     schemas.EffortSetting,
		declared: func(m *schemas.Manifest, arm string) string { return m.SettingsOf(arm).Effort },
		shown:    func(t *schemas.Trial) string { return t.ReasoningEffort },
	}
	endpointSetting = armSetting{
		name:     schemas.EndpointSetting,
		declared: func(m *schemas.Manifest, arm string) string { return m.Arm(arm).Endpoint },
		shown:    func(*schemas.Trial) string { return "" },
	}
	sandboxSetting = armSetting{
		name:     schemas.SandboxSetting,
		declared: func(m *schemas.Manifest, arm string) string { return m.SettingsOf(arm).Sandbox },
		shown:    func(*schemas.Trial) string { return "" },
	}
)

var settingTitles = map[schemas.ArmSetting]string{
	schemas.ModelSetting:          "model",
	schemas.ServedModelSetting:    "served model",
	schemas.HarnessSetting:        "harness",
	schemas.HarnessVersionSetting: "harness version",
	schemas.EffortSetting:         "reasoning effort",
	schemas.EndpointSetting:       "endpoint",
	schemas.SandboxSetting:        "sandbox",
}

func (d *decision) shownIn(arm string, setting armSetting) []string {
	return distinct(d.where(arm, isScored), setting.shown)
}

func (d *decision) isDeclaredToDiffer(setting armSetting) bool {
	return setting.declared(d.manifest, schemas.Incumbent) != setting.declared(d.manifest, schemas.Candidate)
}

// differenceIn goes by what the trials show, and by what was declared where they show nothing.
func (d *decision) differenceIn(setting armSetting) (difference schemas.Difference, differs bool) {
	valueOf := func(arm string) string {
		return cmp.Or(strings.Join(d.shownIn(arm, setting), ", "), setting.declared(d.manifest, arm))
	}
	incumbent := valueOf(schemas.Incumbent)
	candidate := valueOf(schemas.Candidate)
	bothAreKnown := incumbent != "" && candidate != ""
	differs = incumbent != candidate && (bothAreKnown || d.isDeclaredToDiffer(setting))
	return schemas.Difference{Setting: setting.name, Incumbent: incumbent, Candidate: candidate}, differs
}

func (d *decision) differencesIn(settings ...armSetting) []schemas.Difference {
	var differences []schemas.Difference
	for _, setting := range settings {
		if difference, differs := d.differenceIn(setting); differs {
			differences = append(differences, difference)
		}
	}
	return differences
}

// describeArms puts what differs first among the notices, unless that is only the model.
func (d *decision) describeArms() {
	d.Settings = d.manifest.SettingsOf(schemas.Candidate)
	d.Differences = d.differencesIn(harnessSetting, versionSetting, effortSetting, endpointSetting, sandboxSetting)
	if d.manifest.IsRecheck() {
		d.describeRecheck()
		return
	}
	if len(d.Differences) == 0 {
		return
	}
	d.addFirstDifference(schemas.ModelSetting, d.Incumbent.Model, d.Candidate.Model)
	notice := "The arms differ in " + listDifferences(d.Differences) + ". The verdict is about that change as a whole."
	d.Notices = slices.Insert(d.Notices, 0, notice)
}

func (d *decision) addFirstDifference(setting schemas.ArmSetting, incumbent, candidate string) {
	if incumbent != candidate {
		difference := schemas.Difference{Setting: setting, Incumbent: incumbent, Candidate: candidate}
		d.Differences = slices.Insert(d.Differences, 0, difference)
	}
}

func listDifferences(differences []schemas.Difference) string {
	var parts []string
	for _, difference := range differences {
		unset := "the default"
		if difference.Setting != schemas.EffortSetting && difference.Setting != schemas.EndpointSetting {
			unset = "not known"
		}
		from := cmp.Or(difference.Incumbent, unset)
		to := cmp.Or(difference.Candidate, unset)
		parts = append(parts, fmt.Sprintf("%s (from %s to %s)", settingTitles[difference.Setting], from, to))
	}
	return strings.Join(parts, ", ")
}
