package redact

import (
	"net"
	"slices"
	"strings"
	"testing"
)

func TestWriterHidesASecretWhereverItIsSplit(t *testing.T) {
	const text = "KEY=dummy-secret-1 short=abc dummy-secret-1"
	for cut := range len(text) {
		var out strings.Builder
		w := Secrets{}.With("dummy-secret-1", "abc").Writer(&out)
		_, _ = w.Write([]byte(text[:cut]))
		_, _ = w.Write([]byte(text[cut:]))
		if err := w.Close(); err != nil || out.String() != "KEY=[redacted] short=abc [redacted]" {
			t.Fatalf("cut at %d: %q, %v", cut, &out, err)
		}
	}
}

func TestNotInSeesASecretWhereverItIsSplit(t *testing.T) {
	const text = "KEY=dummy-secret-1"
	secrets := Secrets{}.With("dummy-secret-1", "dummy-secret", "dummy-secret-2")
	for cut := range len(text) {
		left, err := secrets.NotIn(&net.Buffers{[]byte(text[:cut]), []byte(text[cut:])})
		if err != nil || !slices.Equal(left, Secrets{"dummy-secret-2"}) {
			t.Fatalf("cut at %d: %q, %v", cut, left, err)
		}
	}
}
