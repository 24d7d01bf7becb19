package adapter

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

// NoKey is sent to an endpoint for which the user named no key. A local server takes any, and a CLI needs one.
const NoKey = "no-key-was-named"

// routeIn finds the way to the model from a vault.
func (w *Workspace) routeIn(vault tree.Tree) (Route, error) {
	switch {
	case w.Harness == nil:
		return Route{}, nil
	case w.Endpoint != "":
		return w.ownRoute(), nil
	}
	return RouteOf(w.Harness, w.user.without(w.withheld()), vault)
}

// Route is the way to the model. Once the vaults are surveyed it is theirs, where they choose one.
func (w *Workspace) Route() Route {
	if w.Endpoint != "" {
		return w.ownRoute()
	}
	return w.route
}

// harnessVariables gives the values with which the workspace's CLI reaches its model.
func (w *Workspace) harnessVariables() map[string]string { return w.Route().Env }

// ownRoute leads to the arm's own endpoint. It takes nothing from the user's settings, and runs nothing.
func (w *Workspace) ownRoute() Route {
	env := harnessVariables(w.info, w.user.without(w.withheld()))
	for _, name := range w.info.OwnEndpoint.Variables {
		env[name] = w.Endpoint
	}
	for _, name := range w.info.OwnEndpoint.Keys {
		env[name] = cmp.Or(env[name], NoKey)
	}
	if IsLoopback(w.Endpoint) { // To a proxy, that address is its own.
		maps.DeleteFunc(env, func(name, _ string) bool { return slices.Contains(proxyVariables, name) })
	}
	named := w.NamedKeys()
	return Route{
		Server:     HostOf(w.Endpoint),
		Credential: strings.Join(named, ", "),
		Env:        env,
		Hidden:     named,
		SignIn:     w.info.OwnEndpoint.SignIn,
	}
}

// IsLoopback reports whether an address is this machine's own.
func IsLoopback(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	return ip.IsLoopback() || parsed.Hostname() == "localhost"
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
	route, err := RouteOf(w.Harness, w.user.without(w.NamedKeys()), nil)
	return err == nil && route.Credential != ""
}

// signIn gives the next turn its route and fresh credentials.
func (t *Trial) signIn(ctx context.Context) error {
	route := t.workspace.Route()
	// A verifier or an author has no fixture. It is sent a vault's text, so it takes the vaults' route.
	if t.Fixture.ID != "" {
		var err error
		route, err = t.workspace.routeIn(t.Before)
		if err != nil {
			return err
		}
	}
	t.turn.Route = route
	granted, err := route.Open(ctx, t.turn)
	if err != nil {
		return err
	}
	t.turn.Env = granted.Env
	t.secrets = t.secrets.With(granted.Secrets...)
	return nil
}
