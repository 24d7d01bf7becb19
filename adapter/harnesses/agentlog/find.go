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
// A sub-agent is of such a session wherever it started.
func Find(roots []string, since time.Time) []string {
	var logs []string
	for _, cli := range harnesses.Infos() {
		index := newLogIndex(logsIn(logFolders(cli.Logs, stateFolder(cli.Logs))))
		for _, log := range writtenSince(index.logs, since) {
			startedInVault := slices.ContainsFunc(index.lineage(log), func(member string) bool {
				root, _ := splitAtRoot(index.origin(member).dir, roots)
				return root != ""
			})
			if startedInVault && !index.origin(log).isHelper {
				logs = append(logs, log)
			}
		}
	}
	return logs
}

// stateFolder is a CLI's own folder on this machine.
func stateFolder(logs adapter.Logs) string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv(logs.Variable), filepath.Join(home, logs.State))
}

// logFolders lists where a CLI keeps its logs within a state folder.
func logFolders(logs adapter.Logs, state string) []string {
	var folders []string
	for _, name := range []string{logs.Folder, logs.Archive} {
		if name != "" {
			folders = append(folders, filepath.Join(state, name))
		}
	}
	return folders
}

// foldersAround lists the folders of the CLIs that archive, in which a log or its sub-agents' logs may lie.
// The session may have had another state folder than this process has, which the log's path then shows.
func foldersAround(log string) []string {
	var folders []string
	for _, cli := range harnesses.Infos() {
		if cli.Logs.Archive == "" {
			continue
		}
		holder := cmp.Or(folderAbove(log, cli.Logs.Folder), folderAbove(log, cli.Logs.Archive))
		if holder != "" {
			folders = append(folders, logFolders(cli.Logs, filepath.Dir(holder))...)
		}
		folders = append(folders, logFolders(cli.Logs, stateFolder(cli.Logs))...)
	}
	return folders
}

// folderAbove gives the nearest folder of that name that holds a path, or "".
func folderAbove(path, name string) string {
	path, _ = filepath.Abs(path)
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == name {
			return dir
		}
	}
	return ""
}

// locate gives the path that a log has now, since it moves when its session is archived or brought back.
// A log that is nowhere to be found keeps its path.
func locate(log string) string {
	if _, err := os.Stat(log); err == nil {
		return log
	}
	for _, other := range logsIn(foldersAround(log)) {
		if filepath.Base(other) == filepath.Base(log) {
			return other
		}
	}
	return log
}

// logsIn lists the logs under some folders.
func logsIn(folders []string) []string {
	var logs []string
	for i, folder := range folders {
		if slices.Contains(folders[:i], folder) {
			continue
		}
		// A folder that cannot be read leaves the task unverified, which it then says.
		_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, item fs.DirEntry, _ error) error {
			if item != nil && isLog(item) {
				logs = append(logs, filepath.Join(folder, name))
			}
			return nil
		})
	}
	return logs
}

// logsBeside lists the logs in a log's own folder, which may be any folder if the log is a copy.
func logsBeside(log string) []string {
	var logs []string
	items, _ := os.ReadDir(filepath.Dir(log))
	for _, item := range items {
		if isLog(item) {
			logs = append(logs, filepath.Join(filepath.Dir(log), item.Name()))
		}
	}
	return logs
}

func isLog(item fs.DirEntry) bool {
	return item.Type().IsRegular() && filepath.Ext(item.Name()) == logSuffix && item.Name() != journalName
}

func writtenSince(logs []string, since time.Time) []string {
	const diskRounding = 2 * time.Second
	return slices.DeleteFunc(slices.Clone(logs), func(log string) bool {
		info, err := os.Stat(log)
		return err != nil || !info.ModTime().After(since.Add(-diskRounding))
	})
}
