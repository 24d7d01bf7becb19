package schemas

import (
	"maps"
	"slices"
	"strings"
)

// VendorServer stands for the server that a CLI uses unless it is told otherwise.
const VendorServer = "its vendor"

// Servers maps a harness to the names of the servers that get its requests.
type Servers map[string][]string

// With gives the same servers and more of one harness.
func (s Servers) With(harness string, names ...string) Servers {
	if len(names) == 0 {
		return s
	}
	all := Servers{}
	maps.Copy(all, s)
	all[harness] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s[harness], names))))
	return all
}

// Of gives the servers of one harness alone.
func (s Servers) Of(harness string) Servers { return Servers(nil).With(harness, s[harness]...) }

// Notes say where requests go, unless that is only to the vendor.
func (s Servers) Notes() []string {
	var notes []string
	for _, harness := range slices.Sorted(maps.Keys(s)) {
		if !slices.Equal(s[harness], []string{VendorServer}) {
			notes = append(notes, "The requests of "+harness+" go to "+s.names(harness)+".")
		}
	}
	return notes
}

// Changes names each harness that has other servers now. A run that an earlier release began has none on record.
func (s Servers) Changes(now Servers) []string {
	var changes []string
	for _, harness := range slices.Sorted(maps.Keys(s)) {
		if len(now[harness]) > 0 && !slices.Equal(s[harness], now[harness]) {
			changes = append(changes,
				"the requests of "+harness+" went to "+s.names(harness)+" and now go to "+now.names(harness))
		}
	}
	return changes
}

func (s Servers) names(harness string) string { return strings.Join(s[harness], " and ") }
