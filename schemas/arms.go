package schemas

// ArmSetting is something in which the arms of a gate may differ.
type ArmSetting string

// Difference is a setting in which the arms differ. An empty value is the CLI's default.
type Difference struct {
	Setting   ArmSetting `json:"setting"`
	Incumbent string     `json:"incumbent"`
	Candidate string     `json:"candidate"`
}
