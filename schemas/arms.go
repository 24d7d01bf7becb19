package schemas

import "cmp"

// ArmSetting is something in which the arms of a gate may differ.
type ArmSetting string

// The settings. StoredInSetting is the run that an arm's trials were taken from, in a recheck.
const (
	ModelSetting          ArmSetting = "model"
	ServedModelSetting    ArmSetting = "served_model"
	HarnessSetting        ArmSetting = "harness"
	HarnessVersionSetting ArmSetting = "harness_version"
	EffortSetting         ArmSetting = "reasoning_effort"
	EndpointSetting       ArmSetting = "endpoint"
	SandboxSetting        ArmSetting = "sandbox"
	StoredInSetting       ArmSetting = "stored_in"
)

// Difference is a setting in which the arms differ. An empty value is the CLI's default.
type Difference struct {
	Setting   ArmSetting `json:"setting"`
	Incumbent string     `json:"incumbent"`
	Candidate string     `json:"candidate"`
}

// Of gives the named arm's value.
func (d Difference) Of(arm string) string {
	if arm == Incumbent {
		return d.Incumbent
	}
	return d.Candidate
}

// Difference finds how the arms differ in a setting, if they do.
func (r *Result) Difference(setting ArmSetting) (Difference, bool) {
	for _, difference := range r.Differences {
		if difference.Setting == setting {
			return difference, true
		}
	}
	return Difference{}, false
}

// SettingsOf gives the run's settings, with the named arm's own in their place.
func (m *Manifest) SettingsOf(name string) Settings {
	arm := m.Arm(name)
	settings := m.Settings
	settings.Effort = cmp.Or(arm.Effort, settings.Effort)
	if arm.Harness != "" {
		settings.Harness = arm.Harness
		settings.HarnessVersion = arm.HarnessVersion
		settings.Sandbox = cmp.Or(arm.Sandbox, settings.Sandbox)
	}
	return settings
}

// HarnessesDiffer reports whether the arms of a gate were given different harnesses.
func (m *Manifest) HarnessesDiffer() bool {
	return m.SettingsOf(Incumbent).Harness != m.SettingsOf(Candidate).Harness
}

// HasCandidateTrees reports whether the candidate starts from trees of its own, since its CLI may read the contract
// under another name. An import needs none, because a copy of the contract may be there or not.
func (m *Manifest) HasCandidateTrees() bool {
	return m.HarnessesDiffer() && m.Settings.Sandbox != Imported
}

// IsRecheck reports whether the run sets a model against its own stored trials, which stand as the incumbent's.
func (m *Manifest) IsRecheck() bool { return m.Arm(Incumbent).StoredIn != "" }
