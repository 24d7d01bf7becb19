package hooksuite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// addAdvice words the answer and the next step of a report that has its verdicts and warnings.
func addAdvice(report *schemas.HookReport) {
	tests := phrase.Count(len(report.Fixtures), "test")
	if report.Failed > 0 {
		report.Answer = "Do not rely on your hooks yet."
		report.Because = fmt.Sprintf("%d of %s failed, in %s.", report.Failed, tests, failingHooks(report))
		report.Next.Advice = "Mend the hook, or the test if it expects the wrong thing. Then run the tests again."
		return
	}
	report.Answer = "Your hooks passed."
	report.Because = "They did what was expected in " + tests + "."
	if len(report.LeftOut) > 0 {
		report.Answer = "The hooks that you named passed."
	}
	report.Next.Advice = "Run the tests again whenever you change a hook."
	if len(report.Warnings) > 0 {
		report.Next.Advice = "Read the warnings, since a test can pass for the wrong reason."
	}
}

func failingHooks(report *schemas.HookReport) string {
	const mostNamed = 5
	var names []string
	for _, f := range report.Fixtures {
		if !f.Passed && !slices.Contains(names, f.Hook) {
			names = append(names, f.Hook)
		}
	}
	return strings.Join(phrase.Few(names, mostNamed), ", ")
}
