package sandbox

import (
	_ "embed" // for the fixed part of the profile
	"fmt"
	"slices"
	"strings"
)

//go:embed seatbelt.sb
var seatbeltBase string

// ResolverSocket is where macOS looks up every host's name.
const ResolverSocket = "/private/var/run/mDNSResponder"

// seatbeltOptions gives a profile that denies whatever it does not name. Seatbelt matches real paths only.
func seatbeltOptions(p *Policy, writable, tools string) []string {
	rules := []string{seatbeltBase}
	for _, path := range slices.Concat(p.readable, resolved([]string{tools})) {
		rules = append(rules, "(allow file-read* "+Subpath(path)+")")
	}
	for _, path := range resolved([]string{writable}) {
		rules = append(rules, "(allow file-read* file-write* "+Subpath(path)+")")
	}
	for _, port := range p.ports {
		rules = append(rules, fmt.Sprintf(`(allow network-outbound (remote ip "*:%d"))`, port))
	}
	sockets := p.sockets
	if len(p.ports) > 0 {
		sockets = slices.Concat(sockets, []string{ResolverSocket})
	}
	if len(sockets) > 0 {
		rules = append(rules, "(allow system-socket (socket-domain AF_UNIX))")
	}
	for _, socket := range sockets {
		rules = append(rules, AllowSocket(socket))
	}
	return []string{"-p", strings.Join(rules, "\n")}
}

// Subpath is Seatbelt's filter for a file, or for a folder and all that is in it.
func Subpath(path string) string { return "(subpath " + seatbeltText(path) + ")" }

// AllowSocket is Seatbelt's rule that lets a program connect to the Unix socket at a real path.
func AllowSocket(path string) string {
	return "(allow network-outbound (remote unix-socket (path-literal " + seatbeltText(path) + ")))"
}

func seatbeltText(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
