// Package redact keeps known credentials out of stored files. It looks for exact values, and guesses at nothing.
package redact

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// Mark stands where a secret was.
	Mark = "[redacted]"
	// A shorter value is no credential, and replacing it would garble the evidence.
	shortest = 8
)

// Secrets are the values to hide, longest first.
type Secrets []string

// With returns the secrets and those values.
func (s Secrets) With(values ...string) Secrets {
	values = slices.Clone(values)
	for i, value := range values {
		// In a file's name a slash at either end parts two folders. Hiding it would move the file.
		if bare := strings.Trim(value, "/"); len(bare) >= shortest {
			values[i] = bare
			values = append(values, path.Clean(bare)) // There two slashes are one, too.
		}
	}
	all := slices.DeleteFunc(slices.Concat(s, values), func(value string) bool { return len(value) < shortest })
	for _, value := range values {
		// Most of what is stored is JSON, where a quote, a backslash or a line break is spelt differently.
		if quoted, _ := jsontext.AppendQuote(nil, value); len(value) >= shortest {
			all = append(all, string(quoted[1:len(quoted)-1]))
		}
	}
	slices.Sort(all)
	slices.SortStableFunc(all, func(a, b string) int { return len(b) - len(a) })
	return slices.Compact(all)
}

// Text hides the secrets in text.
func (s Secrets) Text(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, Mark)
	}
	return text
}

// NotIn returns the secrets that a stream does not hold.
func (s Secrets) NotIn(content io.WriterTo) (Secrets, error) {
	w := &writer{secrets: s, to: io.Discard, seen: map[string]bool{}}
	_, err := content.WriteTo(w)
	return slices.DeleteFunc(slices.Clone(s), func(secret string) bool { return w.seen[secret] }), err
}

// Writer hides the secrets in a stream, even one that is split across writes. Close flushes it, and leaves w open.
func (s Secrets) Writer(w io.Writer) io.WriteCloser { return &writer{secrets: s, to: w} }

type writer struct {
	secrets Secrets
	to      io.Writer
	held    []byte
	// seen, if set, takes note of the secrets in place of hiding them.
	seen map[string]bool
}

func (w *writer) Write(data []byte) (int, error) {
	if len(w.secrets) == 0 {
		return w.to.Write(data)
	}
	pending := append(w.held, data...)
	for _, secret := range w.secrets {
		switch {
		case !bytes.Contains(pending, []byte(secret)):
		case w.seen != nil:
			w.seen[secret] = true
		default:
			pending = bytes.ReplaceAll(pending, []byte(secret), []byte(Mark))
		}
	}
	safe := max(0, len(pending)-len(w.secrets[0])+1)
	w.held = pending[safe:]
	_, err := w.to.Write(pending[:safe])
	return len(data), err
}

func (w *writer) Close() error {
	_, err := w.to.Write(w.held)
	return err
}
