package probe

import (
	"path"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/symptom"
)

// diagnose gives nil unless the complaints show that something could not start.
func diagnose(complaints string) *problem {
	cause := symptom.Find(nil, complaints)
	if cause == nil {
		return nil
	}
	subject := phrase.Shorten(strings.ReplaceAll(cause.Subject, "\r", `\r`), 200)
	if cause.Kind == symptom.MissingFile || cause.Kind == symptom.MissingSettings {
		return missing(cause.Kind, subject)
	}
	return &problem{kind: cause.Kind, subject: subject}
}

// missing is the problem of a file that is not there. With a full path, it could not have been in any context.
func missing(kind symptom.Kind, name string) *problem {
	if !path.IsAbs(name) {
		return &problem{kind: kind, subject: strings.TrimLeft(strings.ReplaceAll(path.Clean(name), "../", ""), "/")}
	}
	if kind == symptom.MissingSettings {
		return nil // It may be one that the CLI writes.
	}
	return &problem{kind: symptom.OutOfReach, subject: name}
}
