package adapter

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/adapter/sandbox"
)

// Every vendor serves its models on this port.
const httpsPort = 443

var proxyVariables = []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"}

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
	passed := w.user.Variables(w.Variables...)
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
