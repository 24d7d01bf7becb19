package claude

import (
	"net/netip"
	"slices"
	"strings"
)

// webTools need approval, as they do at home. The vault's rules, skills and hooks can give it, and so can --tools.
var webTools = []string{"WebFetch", "WebSearch"}

// localFetches are refused under the CLI's own sandbox, which does not confine that tool.
var localFetches = []string{"WebFetch(domain:localhost)", "WebFetch(domain:*.localhost)", "WebFetch(domain:127.*.*.*)"}

// webApprovals gives the vault's rules that allow a web tool. The CLI passes over them in a folder that is new to it.
func (v vaultSettings) webApprovals() []string {
	var approvals []string
	for _, rule := range v.Permissions.Allow {
		domain := strings.TrimSuffix(strings.TrimPrefix(rule, "WebFetch(domain:"), ")")
		_, err := netip.ParseAddr(strings.Trim(domain, "[]"))
		isLocal := err == nil || strings.Contains(domain, "localhost")
		switch {
		case !slices.Contains(webTools, toolOf(rule)):
		case isLocal: // The CLI's sandbox opens each domain that a rule allows to the shell too.
		case domain == "*":
			approvals = append(approvals, "WebFetch")
		default:
			approvals = append(approvals, rule)
		}
	}
	return approvals
}

func toolOf(rule string) string {
	tool, _, _ := strings.Cut(rule, "(")
	return tool
}
