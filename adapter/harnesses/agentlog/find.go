package agentlog

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
)

// Find lists the logs of sessions in the vault, known by any of roots, that were written to since a time.
func Find(roots []string, since time.Time) []string {
	const diskRounding = 2 * time.Second
	var logs []string
	for _, folder := range logFolders() {
		for _, log := range logsIn(folder, since.Add(-diskRounding)) {
			if root, _ := splitAtRoot(sessionDir(log), roots); root != "" {
				logs = append(logs, log)
			}
		}
	}
	return logs
}

// logFolders lists where the CLIs keep their logs on this machine.
func logFolders() []string {
	home, _ := os.UserHomeDir()
	var folders []string
	for _, cli := range harnesses.Infos() {
		if cli.Logs.Folder == "" {
			continue
		}
		state := cmp.Or(os.Getenv(cli.Logs.Variable), filepath.Join(home, cli.Logs.State))
		folders = append(folders, filepath.Join(state, cli.Logs.Folder))
	}
	return folders
}

// logsIn lists the logs under a folder that were written to after a time.
func logsIn(folder string, after time.Time) []string {
	var logs []string
	// A folder that cannot be read leaves the task unverified, which it then says.
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, item fs.DirEntry, _ error) error {
		if item == nil || !item.Type().IsRegular() || filepath.Ext(name) != ".jsonl" {
			return nil
		}
		if info, err := item.Info(); err == nil && info.ModTime().After(after) {
			logs = append(logs, filepath.Join(folder, name))
		}
		return nil
	})
	return logs
}

// isSubagent reports whether a log is a sub-agent's, which may rightly use another model.
func isSubagent(log string) bool {
	folder := filepath.Base(filepath.Dir(log))
	return slices.ContainsFunc(harnesses.Infos(), func(cli adapter.Info) bool {
		return cli.Logs.SubagentFolder == folder
	})
}

// splitAtRoot finds the first of roots that holds a path, and the path within it. Root is empty if none does.
func splitAtRoot(path string, roots []string) (root, rest string) {
	for _, root := range roots {
		if rest, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rest) {
			return root, rest
		}
	}
	return "", ""
}
