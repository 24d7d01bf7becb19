package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
)

// checkNamedKeys refuses gates that would send one server's key to another. Every endpoint of a CLI gets the keys
// that --env names, and nothing says whose they are.
func checkNamedKeys(specs ...*Spec) error {
	for _, cli := range harnesses.Infos() {
		hosts := remoteEndpointHosts(specs, cli.Name)
		for _, key := range cli.Credentials {
			if len(hosts) > 1 && slices.Contains(specs[0].Variables, key) {
				return fmt.Errorf("--env %s would send that key to each of %s; "+
					"make one server the usual one of %s, and give endpoint= only for the other",
					key, strings.Join(hosts, " and "), cli.Name)
			}
		}
	}
	return nil
}

// remoteEndpointHosts lists the other machines to which a harness's arms are sent.
func remoteEndpointHosts(specs []*Spec, harness string) []string {
	var hosts []string
	for _, spec := range specs {
		for _, arm := range spec.arms() {
			own := spec.resolved(specOf(arm))
			isRemote := own.Endpoint != "" && !adapter.IsLoopback(own.Endpoint)
			if isRemote && own.Harness == harness && arm.StoredIn == "" {
				hosts = append(hosts, adapter.HostOf(own.Endpoint))
			}
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}
