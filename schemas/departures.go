package schemas

import "fmt"

// Departures are the ways in which a run's agents are not the ones that the vault or a fixture asks for.
type Departures struct {
	CutContracts []ContractCut `json:"cut_contracts,omitempty"`
	// Undated names the harnesses that cannot tell an agent the date that some fixture sets.
	Undated []string `json:"undated,omitempty"`
	// Enclosed names the harnesses whose own sandbox some vault asks for, in a run under Landlock.
	Enclosed []string `json:"enclosed,omitempty"`
}

// Notices tell the vault's owner of each, before a run and in its report.
func (d Departures) Notices() []string {
	var notices []string
	for _, cut := range d.CutContracts {
		notices = append(notices, cut.Notice())
	}
	for _, harness := range d.Undated {
		notices = append(notices, "A fixture sets a `date`, but "+harness+" always tells the agent the real one. "+
			"Put the date in that fixture's prompt.")
	}
	for _, harness := range d.Enclosed {
		notices = append(notices, "The vault's settings turn on the sandbox of "+harness+", so it runs inside ours, "+
			"where bubblewrap closes the files in Landlock's place. Those trials name their sandbox as `harness`.")
	}
	return notices
}

// ContractCut is a contract that is longer than its CLI reads.
type ContractCut struct {
	Program string `json:"program"`
	File    string `json:"file"`
	// Size and Limit are in bytes.
	Size  int `json:"size"`
	Limit int `json:"limit"`
	// InTrials says that the vault's own settings give the limit, so that it holds in a trial too.
	InTrials bool `json:"in_trials,omitzero"`
	// Setting, in the vault's SettingsFile, has the CLI read the whole.
	Setting      string `json:"setting"`
	SettingsFile string `json:"settings_file"`
}

// Notice says what is cut, and what to set.
func (c ContractCut) Notice() string {
	cut := fmt.Sprintf("%s has %d bytes, and %s silently cuts it at %d", c.File, c.Size, c.Program, c.Limit)
	trials := " by default. Trials get the whole contract, which your own sessions may not."
	if c.InTrials {
		trials = ", as the vault's settings say. Trials do not get the whole contract either."
	}
	return fmt.Sprintf("%s%s Set %s in the vault's %s.", cut, trials, c.Setting, c.SettingsFile)
}
