package adapter

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// NoKey is sent to an endpoint for which the user named no key. A local server takes any, and a CLI needs one.
const NoKey = "no-key-was-named"

// harnessVariables gives the values with which the workspace's CLI reaches its model.
func (w *Workspace) harnessVariables() map[string]string {
	values := harnessVariables(w.info)
	for _, name := range w.withheld() {
		delete(values, name)
	}
	if w.Endpoint == "" {
		return values
	}
	for _, name := range w.info.OwnEndpoint.Variables {
		values[name] = w.Endpoint
	}
	for _, name := range w.info.OwnEndpoint.Keys {
		values[name] = cmp.Or(values[name], NoKey)
	}
	return values
}

// withheld names the user's variables that are meant for another server than this workspace's.
func (w *Workspace) withheld() []string {
	if w.Endpoint != "" {
		isNamed := func(name string) bool { return slices.Contains(w.Variables, name) }
		return append(slices.DeleteFunc(slices.Clone(w.info.Credentials), isNamed), w.info.Endpoints...)
	}
	if w.BesideEndpoint && w.signsInWithoutNamedKeys() {
		return w.NamedKeys()
	}
	return nil
}

// NamedKeys lists those of the harness's credentials that the user asked to have passed on.
func (w *Workspace) NamedKeys() []string {
	isUnnamed := func(name string) bool { return !slices.Contains(w.Variables, name) }
	return slices.DeleteFunc(slices.Clone(w.info.Credentials), isUnnamed)
}

func (w *Workspace) signsInWithoutNamedKeys() bool {
	others := harnessVariables(w.info)
	maps.DeleteFunc(others, func(name, _ string) bool { return slices.Contains(w.NamedKeys(), name) })
	return credentialIn(w.Harness, others) != ""
}

// Credential names the variable or the stored login that the workspace's trials would sign in with, or is empty.
func (w *Workspace) Credential() string {
	if w.Endpoint != "" {
		return strings.Join(w.NamedKeys(), ", ")
	}
	return credentialIn(w.Harness, w.harnessVariables())
}
