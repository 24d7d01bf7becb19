package main

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// render writes data as JSON, or its layout in any other format.
func render(w io.Writer, format string, data schemas.Document, layout doc.Document) error {
	if format == "json" {
		return writeDocument(w, data)
	}
	return renderLayout(w, format, layout)
}

func renderLayout(w io.Writer, format string, layout doc.Document) error {
	switch format {
	case "markdown":
		return layout.Markdown(w)
	case "html":
		return layout.HTML(w)
	}
	layout.Text(w)
	return nil
}

// writeDocument writes the same bytes that a run would store.
func writeDocument(w io.Writer, data schemas.Document) error {
	encoded, err := schemas.Encode(data)
	if err == nil {
		_, err = w.Write(encoded)
	}
	return err
}

// writeJSON is for output that has no schema.
func writeJSON(w io.Writer, data any) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), data, json.Deterministic(true))
}
