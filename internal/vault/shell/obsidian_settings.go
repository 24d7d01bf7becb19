package shell

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/internal/text/textfile"
)

// This file asks Obsidian's own settings which vault and which note a call means. Only a vault from OpenVault
// has them as they are at the time of the call.

const maxSettingsMiB = 4

// readSettings leaves settings empty if the file is missing or broken, when Obsidian too uses its defaults.
func readSettings[T any](v *Vault, file string) (settings T) {
	if !v.isLive {
		return settings
	}
	if data, err := textfile.Bytes(file, maxSettingsMiB); err == nil {
		_ = json.Unmarshal(data, &settings)
	}
	return settings
}

// obsidianVault gives the root of the vault with that name or ID. One that is not known may be this vault.
func (f frame) obsidianVault(name string) (root string, isSure bool) {
	if name == "" || fold(name) == fold(path.Base(f.root)) {
		return f.root, true
	}
	type vaultList struct {
		Vaults map[string]struct {
			Path string `json:"path"`
		} `json:"vaults"`
	}
	config, _ := os.UserConfigDir()
	listed := readSettings[vaultList](f.Vault, filepath.Join(config, "obsidian", "obsidian.json")).Vaults
	for _, id := range slices.Sorted(maps.Keys(listed)) {
		if id == name || fold(filepath.Base(listed[id].Path)) == fold(name) {
			root, _ = f.locate(absolute(listed[id].Path, "/"), followLink)
			return root, true
		}
	}
	return f.root, false
}

type appSettings struct {
	UpdatesLinks    *bool  `json:"alwaysUpdateLinks"`
	NewFileLocation string `json:"newFileLocation"`
	NewFileFolder   string `json:"newFileFolderPath"`
}

func (v *Vault) appSettings(root string) appSettings {
	return readSettings[appSettings](v, root+"/.obsidian/app.json")
}

// MayUpdateLinks reports whether Obsidian may rewrite the links to a file that it moves.
func (v *Vault) MayUpdateLinks() bool { return v.appSettings(v.root).mayUpdateLinks() }

// mayUpdateLinks is true until the owner has said no, since Obsidian offers to do it.
func (s appSettings) mayUpdateLinks() bool { return s.UpdatesLinks == nil || *s.UpdatesLinks }

func (s appSettings) folderForNewNotes() string {
	if s.NewFileLocation == "folder" {
		return s.NewFileFolder
	}
	return ""
}

// A pane is a part of Obsidian's window.
type pane struct {
	ID       string `json:"id"`
	Children []pane `json:"children"`
	View     struct {
		State struct {
			File string `json:"file"`
		} `json:"state"`
	} `json:"state"`
}

func (p pane) fileOf(id string) string {
	if p.ID == id {
		return p.View.State.File
	}
	for _, child := range p.Children {
		if file := child.fileOf(id); file != "" {
			return file
		}
	}
	return ""
}

// activeFile gives the file that was in front when Obsidian last saved its window, or nothing.
func (f frame) activeFile(root string) string {
	type workspace struct {
		Main   pane   `json:"main"`
		Active string `json:"active"`
	}
	window := readSettings[workspace](f.Vault, root+"/.obsidian/workspace.json")
	if file := window.Main.fileOf(window.Active); file != "" {
		return root + "/" + file
	}
	return ""
}

// DailyNote gives the path of today's daily note, in the form of Effect.Path, or nothing if it cannot be worked out.
func (v *Vault) DailyNote() string {
	f := v.start("", ".", nil)
	p, _ := f.locateWord(f.dailyNote(f.root), followLink)
	return v.relative(p)
}

func (f frame) dailyNote(root string) string {
	if !f.isLive {
		return ""
	}
	type dailySettings struct {
		Folder string `json:"folder"`
		Format string `json:"format"`
	}
	settings := readSettings[*dailySettings](f.Vault, root+"/.obsidian/daily-notes.json")
	if settings == nil {
		settings = &dailySettings{Folder: f.likelyDailyFolder(root)}
	}
	name := formatDate(cmp.Or(settings.Format, "YYYY-MM-DD"), time.Now())
	return path.Join(root, settings.Folder, name+".md")
}

// likelyDailyFolder is for a vault whose daily notes are set up elsewhere, as by a plugin.
func (f frame) likelyDailyFolder(root string) string {
	_, top := f.locate(root, followLink)
	if !top.isFolder() {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(top.allChildren())) {
		if top.children[name].isFolder() && strings.Contains(fold(name), "daily") {
			return name
		}
	}
	return ""
}

var (
	dateToken = regexp.MustCompile(`\[[^\]]*\]|Y+|M+|Do|D+|d+|[A-Za-z]`)
	// dateLayouts maps the usual tokens of Moment.js to Go's.
	dateLayouts = map[string]string{
		"YYYY": "2006", "YY": "06", "MMMM": "January", "MMM": "Jan", "MM": "01", "M": "1", "DD": "02", "D": "2",
		"dddd": "Monday", "ddd": "Mon",
	}
)

func formatDate(format string, day time.Time) string {
	return dateToken.ReplaceAllStringFunc(format, func(token string) string {
		if layout, isKnown := dateLayouts[token]; isKnown {
			return day.Format(layout)
		}
		if strings.HasPrefix(token, "[") {
			return strings.Trim(token, "[]")
		}
		return unknown
	})
}
