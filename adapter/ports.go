package adapter

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/adapter/sandbox"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Every vendor serves its models on this port.
const httpsPort = 443

var proxyVariables = []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"}

// Survey reads which servers the vaults' own settings name. It opens the ports of those
// that trials may reach, and returns the names of the MCP servers that are left out.
func (w *Workspace) Survey(vaults []tree.Tree) (leftOut []string, err error) {
	var found []string
	for _, vault := range vaults {
		if err := w.surveyRoute(vault); err != nil {
			return nil, err
		}
		if _, err := w.enclosesFor(vault); err != nil {
			return nil, err
		}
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
	w.updatePolicy()
	return slices.DeleteFunc(found, func(name string) bool { return slices.Contains(w.MCP, name) }), nil
}

// surveyRoute opens the ports of the route that a vault's trials take. If the vault chose it, the workspace takes it.
func (w *Workspace) surveyRoute(vault tree.Tree) error {
	usual, err := w.routeIn(nil)
	if err != nil {
		return err
	}
	route, err := w.routeIn(vault)
	if err != nil {
		return err
	}
	if route.String() != usual.String() || !maps.Equal(route.Env, usual.Env) {
		w.vaultPorts = union(w.vaultPorts, slices.Concat(w.portsOn(usual), w.portsOn(route))...)
		w.route = route
	}
	return nil
}

// Follow has a workspace that runs no trials take the route of these vaults, since it is sent their text.
// They must agree, or one could have the text of the others sent to a server of its choosing.
func (w *Workspace) Follow(vaults ...tree.Tree) error {
	for _, vault := range vaults {
		if err := w.surveyRoute(vault); err != nil {
			return err
		}
	}
	if servers := w.destinations(vaults); len(servers) > 1 {
		return fmt.Errorf("the settings in the vault, the context and the fixtures send %s to different servers (%s), "+
			"and its author or verifier can use only one; choose the server in your own settings or environment, "+
			"since a context takes no personal settings from a vault", w.info.Name, strings.Join(servers, ", "))
	}
	w.updatePolicy()
	return nil
}

// NoteServers adds where the trials of these vaults send their requests. An arm's own endpoint is on record already.
func (w *Workspace) NoteServers(found *schemas.Servers, vaults []tree.Tree) {
	if w.Endpoint == "" && len(w.info.Credentials) > 0 {
		*found = found.With(w.info.Name, w.destinations(vaults)...)
	}
}

func (w *Workspace) destinations(vaults []tree.Tree) []string {
	var servers []string
	for _, vault := range vaults {
		route, _ := w.routeIn(vault) // The survey reports settings that cannot be read.
		servers = union(servers, route.Destination())
	}
	slices.Sort(servers)
	return servers
}

// LeftOpen names what a trial can reach although nobody allowed it, because the sandbox in force cannot close it.
func (w *Workspace) LeftOpen() []string {
	switch w.Sandbox {
	case NoSandbox:
		return []string{"all of your files", "local ports and sockets"}
	case OwnSandbox:
		return w.leftOpenByOwnSandbox()
	}
	version, _ := sandbox.Version() // It was there when it was chosen.
	open := sandbox.LeftOpen(version)
	httpsOpenUnasked := slices.Contains(w.openPorts(), httpsPort) && !slices.Contains(w.Ports, httpsPort)
	if httpsOpenUnasked && sandbox.Listening(httpsPort) {
		open = append(open, "the program that listens on port 443 here, since vendors use that port too")
	}
	return open
}

// openPorts lists all the ports that Landlock leaves open.
func (w *Workspace) openPorts() []int {
	routes := w.routePorts()
	// A CLI can go to its vendor whatever its variables say,
	// so that port is closed only where it also leads to this machine.
	if len(routes) == 0 || !sandbox.Listening(httpsPort) {
		routes = union(routes, httpsPort)
	}
	return slices.Concat(routes, w.vaultPorts, w.Ports)
}

// routePorts lists the ports of the model's endpoint and the user's proxy, as a trial's variables name them.
func (w *Workspace) routePorts() []int { return w.portsOn(w.Route()) }

func (w *Workspace) portsOn(route Route) []int {
	passed := lookUp(w.Variables)
	maps.Copy(passed, route.Env)
	var ports []int
	for _, address := range route.Addresses {
		if address == "" {
			ports = union(ports, httpsPort)
		}
		ports = union(ports, portsOf(address)...)
	}
	for _, name := range slices.Concat(w.info.Endpoints, proxyVariables) {
		ports = union(ports, portsOf(passed[name])...)
	}
	return ports
}

// portsOf gives the port of an address, or none if it is no address. A proxy is often written without its scheme.
func portsOf(address string) []int {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Hostname() == "" {
		return nil
	}
	if port, err := strconv.Atoi(parsed.Port()); err == nil {
		return []int{port}
	}
	switch parsed.Scheme {
	case "https", "wss":
		return []int{httpsPort}
	case "socks5", "socks5h":
		return []int{1080}
	}
	return []int{80}
}
