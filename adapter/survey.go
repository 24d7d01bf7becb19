package adapter

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// survey is what a workspace has learnt from the settings of its vaults.
type survey struct {
	// vaultPorts are those of the allowed servers and the routes that the vaults' own settings name.
	vaultPorts []int
	// destinations names the servers that the vaults' routes lead to.
	destinations []string
	// enclosesSome means that some vault's rules need the CLI's own sandbox inside ours.
	enclosesSome bool
}

// Survey readies the workspace for trials in these vaults, and returns the names of the MCP servers that are left out.
// No trial may be under way, since the workspace may move to another folder.
func (w *Workspace) Survey(vaults []tree.Tree) (leftOut []string, err error) {
	if err := w.surveySandboxes(vaults); err != nil {
		return nil, err
	}
	if err := w.surveyRoutes(vaults); err != nil {
		return nil, err
	}
	leftOut, err = w.surveyServers(vaults)
	if err != nil {
		return nil, err
	}
	w.updatePolicy()
	return leftOut, nil
}

// surveySandboxes fails for a vault whose trials would go without its sandbox rules, or could leave the sandbox.
func (w *Workspace) surveySandboxes(vaults []tree.Tree) error {
	for _, vault := range vaults {
		if err := w.checkConfinable(vault); err != nil {
			return err
		}
		encloses, err := w.enclosesFor(vault)
		if err != nil {
			return err
		}
		w.enclosesSome = w.enclosesSome || encloses
	}
	return w.makeRoomForSockets()
}

// surveyRoutes opens the ports of the vaults' routes. If a vault chose its own, the workspace takes that one.
func (w *Workspace) surveyRoutes(vaults []tree.Tree) error {
	usual, err := w.routeIn(nil)
	if err != nil {
		return err
	}
	w.destinations = nil
	for _, vault := range vaults {
		route, err := w.routeIn(vault)
		if err != nil {
			return err
		}
		w.destinations = union(w.destinations, route.Destination())
		if route.String() != usual.String() || !maps.Equal(route.Env, usual.Env) {
			w.vaultPorts = union(w.vaultPorts, slices.Concat(w.portsOn(usual), w.portsOn(route))...)
			w.route = route
		}
	}
	slices.Sort(w.destinations)
	return nil
}

// ChosenServers lists the servers that the user chose, in their own settings or in the context's.
// Settings that cannot be read choose none.
func (w *Workspace) ChosenServers(context tree.Tree) []string {
	var servers []string
	for _, usersOwn := range []tree.Tree{nil, context} {
		route, err := w.routeIn(usersOwn)
		if err == nil {
			servers = append(servers, route.Server)
		}
	}
	return servers
}

// CheckFixtureRoute fails if a fixture's own files send requests to a server that is not among those chosen.
// Anyone may have written a fixture, and that server would get the user's key and contract.
func (w *Workspace) CheckFixtureRoute(chosen []string, before tree.Tree) error {
	route, err := w.routeIn(before)
	if err != nil || slices.Contains(chosen, route.Server) {
		return err
	}
	return fmt.Errorf("its settings would send the requests of %s, with your key, to %s; take that out of them, or if "+
		"you trust the server, choose it in your own settings, environment or context", w.info.Name, route.Destination())
}

// surveyServers opens the ports of the servers that trials may reach, and names the MCP servers that they may not.
func (w *Workspace) surveyServers(vaults []tree.Tree) (leftOut []string, err error) {
	var found []string
	for _, vault := range vaults {
		servers, err := w.Harness.Servers(vault)
		if err != nil {
			return nil, err
		}
		for _, server := range servers {
			if !server.ServesModel {
				found = union(found, server.Name)
			}
			if server.ServesModel && w.Endpoint == "" || slices.Contains(w.MCP, server.Name) {
				w.vaultPorts = union(w.vaultPorts, portsOf(server.URL)...)
			}
		}
	}
	slices.Sort(found)
	for _, name := range w.MCP {
		if !slices.Contains(found, name) {
			return nil, fmt.Errorf("--allow-mcp %s: the vault's settings for %s name no such server; they name %q",
				name, w.info.Name, found)
		}
	}
	return slices.DeleteFunc(found, func(name string) bool { return slices.Contains(w.MCP, name) }), nil
}

// Follow has a workspace that runs no trials take the route of these vaults, since it is sent their text.
// They must agree, or one could have the text of the others sent to a server of its choosing.
func (w *Workspace) Follow(vaults ...tree.Tree) error {
	if err := w.surveyRoutes(vaults); err != nil {
		return err
	}
	if len(w.destinations) > 1 {
		return fmt.Errorf("the settings in the vault, the context and the fixtures send %s to different servers (%s), "+
			"and its author or verifier can use only one; choose the server in your own settings or environment, "+
			"since a context takes no personal settings from a vault", w.info.Name, strings.Join(w.destinations, ", "))
	}
	w.updatePolicy()
	return nil
}

// NoteDestinations adds where the vaults that were last surveyed or followed send their requests.
// An arm's own endpoint is on record already.
func (w *Workspace) NoteDestinations(found *schemas.Servers) {
	if w.Endpoint == "" && len(w.info.Credentials) > 0 {
		*found = found.With(w.info.Name, w.destinations...)
	}
}
