package redact

import (
	"bytes"
	"io"
	"slices"
)

// Writer hides the secrets in a stream, even one that is split across writes. Close flushes it, and leaves w open.
func (s Secrets) Writer(w io.Writer) io.WriteCloser { return &hider{secrets: s, to: w} }

// NotIn returns the secrets that a stream does not hold.
func (s Secrets) NotIn(content io.WriterTo) (Secrets, error) {
	search := &finder{missing: slices.Clone(s)}
	_, err := content.WriteTo(search)
	return search.missing, err
}

// splitTail parts off the last bytes of data, which could be the start of a secret that the next write completes.
func (s Secrets) splitTail(data []byte) (settled, tail []byte) {
	longest := len(s[0])
	at := max(0, len(data)-longest+1)
	return data[:at], data[at:]
}

type hider struct {
	secrets Secrets
	to      io.Writer
	tail    []byte
}

func (h *hider) Write(data []byte) (int, error) {
	if len(h.secrets) == 0 {
		return h.to.Write(data)
	}
	pending := append(h.tail, data...)
	for _, secret := range h.secrets {
		if bytes.Contains(pending, []byte(secret)) { // ReplaceAll makes a copy even if it finds nothing.
			pending = bytes.ReplaceAll(pending, []byte(secret), []byte(Mark))
		}
	}
	settled, tail := h.secrets.splitTail(pending)
	h.tail = tail
	_, err := h.to.Write(settled)
	return len(data), err
}

func (h *hider) Close() error {
	_, err := h.to.Write(h.tail)
	return err
}

// finder strikes off each secret that is written to it.
type finder struct {
	missing Secrets
	tail    []byte
}

func (f *finder) Write(data []byte) (int, error) {
	if len(f.missing) == 0 {
		return len(data), nil
	}
	pending := append(f.tail, data...)
	_, f.tail = f.missing.splitTail(pending)
	f.missing = slices.DeleteFunc(f.missing, func(secret string) bool { return bytes.Contains(pending, []byte(secret)) })
	return len(data), nil
}
