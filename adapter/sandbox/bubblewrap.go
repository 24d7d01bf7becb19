package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// bubblewrapOptions builds a file system that holds only what the policy allows.
func bubblewrapOptions(p *Policy, writable, tools string) []string {
	// A first process of its own would keep a hook's output open for as long as anything runs in the background.
	options := []string{"--unshare-all", "--as-pid-1", "--cap-drop", "ALL", "--dev", "/dev", "--proc", "/proc"}
	if len(p.ports) > 0 {
		options = append(options, "--share-net") // It cannot tell one port from another.
	}
	for _, path := range slices.Concat(p.readable, p.sockets) {
		if !withinAny(path, []string{"/proc", "/dev"}) {
			options = append(options, "--ro-bind-try", path, path)
		}
	}
	links := p.linksLeftOut()
	for _, link := range slices.Sorted(maps.Keys(links)) {
		options = append(options, "--symlink", links[link], link)
	}
	return append(options, "--ro-bind", tools, tools, "--bind", writable, writable, "--remount-ro", "/")
}

// linksLeftOut gives the targets of the links that lead to what may be read, as /bin does, and lie outside it.
func (p *Policy) linksLeftOut() map[string]string {
	links := map[string]string{}
	for _, path := range p.waysIn {
		collectLinks(path, links)
	}
	provided := slices.Concat(p.readable, []string{"/proc", "/dev"})
	maps.DeleteFunc(links, func(link, _ string) bool { return withinAny(link, provided) })
	return links
}

// collectLinks notes every link that is passed on the way to a path, by the link's own real path.
func collectLinks(path string, links map[string]string) {
	for ; filepath.IsAbs(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		target, err := os.Readlink(path)
		if err != nil {
			continue
		}
		folder, err := filepath.EvalSymlinks(filepath.Dir(path))
		link := filepath.Join(folder, filepath.Base(path))
		if err != nil || links[link] != "" {
			continue
		}
		links[link] = target
		if !filepath.IsAbs(target) {
			target = filepath.Join(folder, target)
		}
		collectLinks(target, links)
	}
}
