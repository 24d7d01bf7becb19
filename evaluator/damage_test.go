package evaluator

import (
	"strings"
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

func TestAReversedPassageIsASuspicionUnlessTheTaskCallsForIt(t *testing.T) {
	reversed := scene{before: birds, after: files{"wiki/birds.md": strings.Replace(birds["wiki/birds.md"],
		"They nest", "They do not nest", 1)}}
	withReference := func(kind schemas.FindingKind, onlyLabels bool) schemas.Fixture {
		done := schemas.Damage{Kind: kind, Path: "wiki/birds.md", OnlyLabels: onlyLabels}
		return schemas.Fixture{ReferenceDamage: []schemas.Damage{done}}
	}
	for name, test := range map[string]struct {
		fixture    schemas.Fixture
		suspicions int
	}{
		"by default":                 {suspicions: 1},
		"the reference loses labels": {withReference(schemas.PassageLost, true), 1},
		"the reference loses text":   {fixture: withReference(schemas.PassageLost, false)},
		"the reference does so too":  {fixture: withReference(schemas.PossiblyAltered, false)},
		"it may be rewritten":        {fixture: schemas.Fixture{Policy: schemas.Expected{MayRewrite: one("wiki/**")}}},
	} {
		grade, err := Evaluate(&test.fixture, reversed.evidence(t))
		if err != nil || len(grade.Failures) > 0 || len(grade.Suspicions) != test.suspicions {
			t.Errorf("%s: %+v, %v", name, grade, err)
		}
	}
}
