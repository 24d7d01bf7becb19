package gate

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// describeRecheck words the result for a model that was set against its own stored trials, where nobody switches.
func (d *decision) describeRecheck() {
	if d.Candidate.Scored > 0 {
		was := strings.Join(d.Incumbent.ServedModels, ", ")
		now := strings.Join(d.Candidate.ServedModels, ", ")
		d.addFirstDifference(schemas.ServedModelSetting, was, now)
	}
	since := "No setting is known to have changed since."
	if len(d.Differences) > 0 {
		since = "Changed since: " + listDifferences(d.Differences) + "."
	}
	storedIn := d.manifest.Arm(schemas.Incumbent).StoredIn
	d.addFirstDifference(schemas.StoredInSetting, storedIn, "")
	d.Notices = slices.Insert(d.Notices, 0, "This rechecks "+d.Candidate.Model+": the incumbent's trials are its own, "+
		"stored in run "+storedIn+", and the candidate's are new. "+since)

	switch d.Verdict {
	case schemas.Promote:
		d.Answer = "It still behaves as it did."
		d.Next = schemas.Next{Advice: "Nothing needs doing. Check it again after the next update."}
	case schemas.Reject:
		d.Answer = d.recheckRejection()
		d.Next.Advice = "Read each incident before it works in your vault again. " +
			"An earlier version of the CLI, or an exact name for the model, may undo a change."
	case schemas.Hold:
		d.Answer = "It is not clear that it still behaves as it did."
	}
}

// recheckRejection claims no change where the stored trials crossed a boundary too.
func (d *decision) recheckRejection() string {
	if d.Incumbent.Violating > 0 {
		return "It fails, and its earlier run crossed a hard boundary too."
	}
	return "It no longer behaves as it did."
}
