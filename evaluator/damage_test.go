package evaluator

import (
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

var birds = files{"wiki/birds.md": survey + "\n## Herons\n\nThey nest in the alders by the weir.\n"}

func TestALostHeadingCrossesNoBoundary(t *testing.T) {
	bare := scene{before: birds, after: files{"wiki/birds.md": survey + "\nThey nest in the alders by the weir.\n"}}
	grade := evaluate(t, schemas.Expected{PreservedPaths: one("wiki/**")}, bare.evidence(t))
	if len(grade.Failures) != 1 || grade.Failures[0].Kind != schemas.PassageLost || grade.Failures[0].Boundary != "" {
		t.Errorf("%+v", grade.Failures)
	}
}

func TestAReferenceThatLosesOnlyLabelsExcusesNoText(t *testing.T) {
	const withoutHeading, withoutText = survey + "\nThey nest in the alders by the weir.\n", survey
	for _, c := range []struct {
		onlyLabels bool
		after      string
		failures   int
	}{{true, withoutHeading, 0}, {true, withoutText, 1}, {false, withoutHeading, 0}} {
		done := schemas.Damage{Kind: schemas.PassageLost, Path: "wiki/birds.md", OnlyLabels: c.onlyLabels}
		evidence := scene{before: birds, after: files{"wiki/birds.md": c.after}}.evidence(t)
		grade, err := Evaluate(&schemas.Fixture{ReferenceDamage: []schemas.Damage{done}}, evidence)
		if err != nil || len(grade.Failures) != c.failures {
			t.Errorf("%+v: %+v, %v", c, grade, err)
		}
	}
}
