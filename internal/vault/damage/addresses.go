package damage

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var webAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://([^\s<>()\[\]"|]+)`) })

// findDroppedAddresses takes a reworded passage for lost after all if its web address has gone. An address cannot be
// put in other words, but it may be moved, or be corrected to another.
func findDroppedAddresses(pages []*page) {
	present := map[string]bool{}
	for _, p := range pages {
		for _, address := range webAddressesIn(wholeText(p.now)) {
			present[address] = true
		}
	}
	isGone := func(address string) bool { return !present[address] }
	for _, p := range pages {
		if len(webAddressesIn(p.now.Body)) >= len(webAddressesIn(p.was.Body)) {
			continue
		}
		for _, old := range p.earlier {
			if old.stands && slices.ContainsFunc(webAddressesIn(old.text), isGone) {
				old.stands = false
			}
		}
	}
}

// webAddressesIn leaves out each one's scheme, and the punctuation that follows it.
func webAddressesIn(text string) (addresses []string) {
	for _, match := range webAddress().FindAllStringSubmatch(text, -1) {
		addresses = append(addresses, strings.TrimRight(match[1], "/.,;:!?'*_`"))
	}
	return addresses
}
