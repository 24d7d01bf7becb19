package schemas

// Candidates names the runs of a gate with several candidates. Each is a folder beside this file.
type Candidates struct {
	Version int      `json:"version"`
	Runs    []string `json:"runs"`
}

func (*Candidates) schemaName() string { return "candidates" }
