package tree

import (
	"path"
	"slices"
	"strings"
)

var (
	desktopFiles = []string{
		".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory", ".localized", "icon\r",
	}
	obsidianLayout = []string{"workspace", "workspace.json", "workspace-mobile.json", "workspaces.json"}
	vimSwapEndings = []string{".swp", ".swo", ".swx", ".swpx"}
)

// IsLitter reports whether a file is one that desktops, editors and interpreters leave on their own.
func IsLitter(name string) bool {
	folder, base := path.Split(strings.ToLower(name))
	if slices.Contains(desktopFiles, base) {
		return true
	}
	switch path.Base(folder) {
	case "__pycache__":
		return strings.Contains(base, ".pyc") || strings.HasSuffix(base, ".pyo")
	case ".obsidian":
		return slices.Contains(obsidianLayout, base)
	}
	vimSwap := strings.HasPrefix(base, ".") && slices.Contains(vimSwapEndings, path.Ext(base))
	appleDouble := strings.HasPrefix(base, "._")
	emacsLock := strings.HasPrefix(base, ".#")
	return vimSwap || appleDouble || emacsLock
}
