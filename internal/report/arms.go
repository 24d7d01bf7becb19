package report

import (
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// question is what a run was made to answer.
func question(r *schemas.Result) string {
	if isRecheck(r) {
		return fmt.Sprintf("Does %s still behave as it did?", r.Candidate.Model)
	}
	return fmt.Sprintf("Can %s replace %s?", nameArm(r, schemas.Candidate), nameArm(r, schemas.Incumbent))
}

func isRecheck(r *schemas.Result) bool {
	_, isStored := r.Difference(schemas.StoredInSetting)
	return isStored
}

// armRoles says in the owner's words which model is which.
func armRoles(r *schemas.Result) byArm[string] {
	if isRecheck(r) {
		return byArm[string]{Incumbent: "then", Candidate: "now"}
	}
	return byArm[string]{Incumbent: "in use", Candidate: "to try"}
}

func armOf(r *schemas.Result, arm string) schemas.ArmResult {
	if arm == schemas.Incumbent {
		return r.Incumbent
	}
	return r.Candidate
}

// nameArm gives an arm's model, and the settings that the other arm does not share.
func nameArm(r *schemas.Result, arm string) string {
	model := armOf(r, arm).Model
	own := ownSettings(r, arm)
	if len(own) == 0 {
		return model
	}
	return model + " (" + strings.Join(own, ", ") + ")"
}

func armNames(r *schemas.Result) byArm[string] {
	return byArm[string]{Incumbent: nameArm(r, schemas.Incumbent), Candidate: nameArm(r, schemas.Candidate)}
}

// describeArm is nameArm with what was served.
func describeArm(r *schemas.Result, arm string) string {
	return strings.Join(append([]string{describeModel(armOf(r, arm))}, ownSettings(r, arm)...), ", ")
}

var settingNames = map[schemas.ArmSetting]string{
	schemas.HarnessSetting:        "harness",
	schemas.HarnessVersionSetting: "version",
	schemas.EffortSetting:         "effort",
	schemas.EndpointSetting:       "endpoint",
	schemas.SandboxSetting:        "sandbox",
	schemas.StoredInSetting:       "as stored in run",
}

func ownSettings(r *schemas.Result, arm string) []string {
	var own []string
	for _, difference := range r.Differences {
		name := settingNames[difference.Setting]
		if value := difference.Of(arm); name != "" && value != "" {
			own = append(own, name+" "+value)
		}
	}
	return own
}

// matchedSettings are those that both arms had.
func matchedSettings(r *schemas.Result) schemas.Settings {
	matched := r.Settings
	for _, difference := range r.Differences {
		switch difference.Setting {
		case schemas.HarnessSetting:
			matched.Harness = ""
			matched.HarnessVersion = ""
		case schemas.HarnessVersionSetting:
			matched.HarnessVersion = ""
		case schemas.EffortSetting:
			matched.Effort = ""
		case schemas.SandboxSetting:
			matched.Sandbox = ""
		}
	}
	return matched
}

// describePlannedArms gives the settings of a run that has no result yet: once, or for each arm where they differ.
func describePlannedArms(manifest *schemas.Manifest) []string {
	describe := func(arm string) string {
		text := describeSettings(manifest.SettingsOf(arm))
		if endpoint := manifest.Arm(arm).Endpoint; endpoint != "" {
			text += ", endpoint " + endpoint
		}
		return text
	}
	incumbent := describe(schemas.Incumbent)
	candidate := describe(schemas.Candidate)
	if incumbent == candidate {
		return []string{candidate}
	}
	return []string{"incumbent: " + incumbent, "candidate: " + candidate}
}
