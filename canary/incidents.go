package canary

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/run/incident"
	"github.com/vaultgate/migrate/schemas"
)

// fixtureID names both a task's incident and the regression fixture that is drafted from it.
func (c *Canary) fixtureID(task *schemas.CanaryTask) string {
	return fmt.Sprintf("live-%s-task-%d", c.terms.ID, task.Number)
}

// syncIncidents makes the incidents agree with the ledger. It can be repeated, so a crash between the two loses none.
func (c *Canary) syncIncidents() error {
	for _, task := range c.tasks {
		standing := candidatesViolations(task)
		if err := incident.SetLive(c.dir, c.terms.Run, c.fixtureID(task), task.Time, standing); err != nil {
			return err
		}
	}
	return nil
}

func (c *Canary) openIncidentIDs() ([]string, error) {
	unresolved, err := openIncidents(c.terms, c.dir)
	var ids []string
	for _, i := range unresolved {
		ids = append(ids, i.ID)
	}
	return ids, err
}

// openIncidents lists the candidate's unresolved incidents, beside the run and in the state folders given.
func openIncidents(terms *schemas.Start, stateDirs ...string) ([]*incident.Incident, error) {
	folders := []string{terms.Incidents}
	for _, dir := range stateDirs {
		folders = append(folders, incident.Folder(dir))
	}
	all, err := incident.List(folders...)
	if err != nil {
		return nil, err
	}
	aboutAnother := func(i *incident.Incident) bool { return !i.IsAbout(terms.Run) }
	return slices.DeleteFunc(incident.Unresolved(all), aboutAnother), nil
}
