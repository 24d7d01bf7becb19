package ruletest

import (
	"fmt"
	"strconv"

	"github.com/vaultgate/migrate/internal/doc"
)

// Inventory lists the rules under some paths, and their tests.
type Inventory struct {
	Cases []*Case
	// Problems has an error for each malformed case.
	Problems []error
	// Untested has the paths of the modules and skills that no case uses.
	Untested []string
}

// ReadInventory takes the same arguments as [Load].
func ReadInventory(paths []string, rubric string) (*Inventory, error) {
	cases, problems, err := Load(paths, rubric)
	if err != nil {
		return nil, err
	}
	untested, err := findUntested(paths, cases)
	if err != nil {
		return nil, err
	}
	return &Inventory{Cases: cases, Problems: problems, Untested: untested}, nil
}

// findUntested leaves out a rule that has the name of a case that did not load, since that is a problem and no gap.
func findUntested(paths []string, cases []*Case) ([]string, error) {
	files, err := find(paths, func(path string) bool { return isCase(path) || isSkill(path) || isModule(path) })
	if err != nil {
		return nil, err
	}
	var rules []string
	notLoaded := map[string]bool{}
	for _, path := range files {
		if isCase(path) {
			notLoaded[Name(path)] = true
		} else {
			rules = append(rules, path)
		}
	}
	used := map[string]bool{}
	for _, c := range cases {
		delete(notLoaded, Name(c.Path))
		for _, path := range c.rulePaths {
			used[absolute(path)] = true
		}
	}
	var untested []string
	for _, path := range rules {
		if !used[absolute(path)] && !notLoaded[Name(path)] {
			untested = append(untested, path)
		}
	}
	return untested, nil
}

// listedCase is a case as JSON shows it.
type listedCase struct {
	*Case
	CriteriaHash string `json:"criteria_hash"`
}

// Renderers shows the inventory in each format. JSON holds only the cases.
func (inv *Inventory) Renderers() doc.Renderers {
	var listed []listedCase
	for _, c := range inv.Cases {
		listed = append(listed, listedCase{Case: c, CriteriaHash: c.CriteriaHash()})
	}
	return inv.document().Renderers(doc.PlainJSON(listed))
}

func (inv *Inventory) document() doc.Document {
	var unusable, warnings []string
	for _, c := range inv.Cases {
		if c.Problem != "" {
			unusable = append(unusable, c.Path+": "+c.Problem)
		}
		for _, warning := range c.Warnings {
			warnings = append(warnings, c.ID+": "+warning)
		}
	}
	sections := []doc.Section{{Table: inv.table()}}
	if len(unusable) > 0 {
		sections = append(sections, doc.Section{Heading: "No usable prompt", List: unusable})
	}
	if len(warnings) > 0 {
		sections = append(sections, doc.Section{Heading: "Warnings", List: warnings})
	}
	return doc.Document{Title: "Rules and their fixtures", Summary: inv.summary(), Sections: sections}
}

func (inv *Inventory) summary() string {
	count := map[status]int{}
	for _, c := range inv.Cases {
		count[c.Status]++
	}
	summary := fmt.Sprintf("%d Shipped, %d Proposed, %d TODO", count[shipped], count[proposed], len(inv.Untested))
	if len(inv.Problems) > 0 {
		summary += fmt.Sprintf(", %d malformed", len(inv.Problems))
	}
	return summary
}

func (inv *Inventory) table() doc.Table {
	table := doc.Table{Heading: []string{"Name", "Status", "Prompts", "Checks", "Deterministic"}}
	for _, c := range inv.Cases {
		table.Rows = append(table.Rows, caseRow(c))
	}
	for _, path := range inv.Untested {
		table.Rows = append(table.Rows, doc.Row{Tone: doc.Faint, Cells: []string{Name(path), "TODO"}})
	}
	return table
}

func caseRow(c *Case) doc.Row {
	deterministic := 0
	for _, check := range c.Checks {
		if check.Deterministic {
			deterministic++
		}
	}
	row := doc.Row{Cells: []string{
		c.ID,
		string(c.Status),
		strconv.Itoa(len(c.Prompts)),
		strconv.Itoa(len(c.Checks)),
		strconv.Itoa(deterministic),
	}}
	if c.Problem != "" {
		row.Tone = doc.Unsure
	}
	return row
}
