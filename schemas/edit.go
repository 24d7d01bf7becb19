package schemas

// Edit is what a tool did to the text of a file. One of Whole, Replacements and Diff is set.
type Edit struct {
	Whole        *string
	Replacements []Replacement
	// Diff is in the unified format.
	Diff string
	// Base is the text that the tool found in the file, if the log gives it.
	Base *string
}

// Replacement is one change by an editing tool. With no old text it adds to the end.
type Replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}
