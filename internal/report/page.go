// Package report lays out a gate's result and a canary's status for people and for programs.
// It only reads: it decides nothing, and knows nothing of how a run is stored.
package report

import (
	_ "embed"
	"html/template"
	"sync"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

var (
	//go:embed page/page.html
	pageSource string
	//go:embed page/page.js
	pageScript string
)

var pages = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"mark": func(status schemas.Status) mark { return checkMarks[status] }}
	return template.Must(doc.NewPages(pageScript).Funcs(functions).Parse(pageSource))
})
