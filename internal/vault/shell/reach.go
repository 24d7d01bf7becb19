package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
)

// This file bounds what a line may have changed beyond its effects. It lists what is known to be harmless, so a program
// that it does not list may have changed anything.

// Reach is where a line may have changed files that no [Effect] names. Its paths are like Effect.Path.
type Reach struct {
	Anywhere bool
	// Prefixes are the known starts of paths that were worked out as the line ran.
	Prefixes []string
	// Operands were handed to a program that changes files. So was all that is under them.
	Operands []string
	// Folders are those that it made or removed, if it could.
	Folders []string
	// Lists means that it picked files from a listing, which may have held some that the model lacks.
	Lists bool
}

// KeepReach makes the vault keep the text of each write, and the reach of each line.
func (v *Vault) KeepReach() {
	v.KeepText()
	v.lineReach = &Reach{}
}

// TakeReach gives the reach of the line that was last followed, whose effects those are.
func (v *Vault) TakeReach(line string, effects []Effect) Reach {
	reach := *v.lineReach
	v.lineReach = &Reach{}
	isUnknown := func(e Effect) bool { return e.IsOpaque() && !slices.Contains(harmlessPrograms, e.command.program) }
	reach.Anywhere = reach.Anywhere || slices.ContainsFunc(effects, isUnknown)
	file, err := parse(line)
	if err != nil {
		return reach
	}
	writes := func(e Effect) bool { return e.Op == Write || e.Op == Remove || e.To != "" }
	changesFiles := len(reach.Operands) > 0 || slices.ContainsFunc(effects, writes)
	reach.Anywhere = reach.Anywhere || changesFiles && hasUnfollowedSetting(file)
	reach.Anywhere = reach.Anywhere || holdsNode(file, isUnfollowedWrite)
	reach.Lists = reach.Lists || hasWildcard(file)
	return reach
}

// Reorders reports whether this Run effect is of a program whose output is modelled as its input, and is not that.
func (e Effect) Reorders() bool {
	return e.command != nil && slices.Contains([]string{"sort", "uniq", "tac"}, e.command.program)
}

// harmlessPrograms change no file, but through a redirection or an option that is followed elsewhere.
var harmlessPrograms = []string{
	"cd", "pushd", "popd", "set", "shift", "exit", "break", "continue", "return", "trap", "eval", "read", "unset",
	"mapfile", "readarray", ":", "true", "false", "test", "[", "shopt", "wait", "sleep", "export", "echo", "printf",
	"pwd", "basename", "dirname", "realpath", "xargs", "tr", "diff", "cmp", "dd", "tee", "sponge", "stat", "du", "df",
	"readlink", "which", "type", "hash", "command", "date", "gdate", "cal", "file", "uname", "hostname", "whoami", "id",
	"env", "printenv", "seq", "expr", "bc", "ps", "lsattr", "exec", "man", "help", "whereis", "uuidgen", "pbpaste",
	"print", "setopt", "unsetopt", "mdls",
}

// changingPrograms change only what their operands name.
var changingPrograms = []string{"rm", "unlink", "trash", "chmod", "chown", "chgrp", "xattr", "touch", "truncate"}

// harmlessGit leaves the files of the work tree as they are.
var harmlessGit = []string{
	"status", "diff", "log", "show", "add", "commit", "push", "fetch", "branch", "tag", "remote", "config", "rev-parse",
	"rev-list", "ls-files", "ls-tree", "cat-file", "blame", "annotate", "grep", "describe", "shortlog", "reflog",
	"check-ignore", "merge-base", "show-ref", "symbolic-ref", "version",
}

var (
	// sedWrites finds the commands and flags w and e. It may find a word of the text too.
	sedWrites = regexp.MustCompile(`(^|[;{}\n/|#$,!\d])[\sgpiI]*([wW]\s+\S|e(\s|;|$))`)
	awkWrites = regexp.MustCompile(`system\s*\(|\|\s*getline|printf?\b[^;}\n]*[>|]`)
)

// noteReach is for each command that is neither a wrapper nor an interpreter.
func (f frame) noteReach(name string, args []string) {
	if f.lineReach == nil {
		return
	}
	a := parseArguments(args)
	reader, isReader := readerNamed(name)
	_, isSearch := searchToolNamed(name)
	switch {
	case slices.Contains(harmlessPrograms, name) || isSearch:
	case path.IsAbs(name): // Its Run effect is opaque, which TakeReach allows for.
	case slices.Contains(changingPrograms, name):
		f.reachOperands(a.operands...)
	case slices.Contains([]string{"mv", "cp", "ln", "install"}, name):
		f.reachOfCopy(name, args)
	case name == "mkdir" || name == "rmdir":
		f.reachFolders(a.operands)
	case name == "git":
		f.reachOfGit(args)
	case name == "find":
		f.reachOfFind(args)
	case isObsidian(name):
		f.reachAnywhereIf(!parseObsidianCall(args).onlyLooks())
	case isReader:
		f.reachOfReader(reader, args)
	default:
		f.lineReach.Lists = true
		f.reachAnywhereIf(!f.isHarmlessCall(name, a))
	}
}

// isHarmlessCall is for the programs that write beyond their effects only when they are asked to.
func (f frame) isHarmlessCall(name string, a arguments) bool {
	switch name {
	case "ls":
		return true
	case "tree":
		return !a.has("-o")
	case "fd":
		return !a.has("-x", "-X", "--exec", "--exec-batch")
	case "mktemp":
		return len(a.operands) == 0 && !a.has("-p", "--tmpdir")
	case "apply_patch", "applypatch":
		return len(a.operands) > 0 && known(a.operands[0]) || len(a.operands) == 0 && known(f.stdinText())
	}
	return false
}

func (f frame) reachAnywhereIf(condition bool) {
	f.lineReach.Anywhere = f.lineReach.Anywhere || condition
}

func (f frame) reachOfCopy(program string, args []string) {
	c := copyCall{program: program, arguments: parseCopyArguments(program, args)}
	if !c.splitOperands() || c.has("--parents", "-b", "--backup", "-d") {
		f.reachAnywhereIf(true)
		return
	}
	_, dest := f.locateWord(c.dest, followLink)
	if !dest.isFolder() || c.has("-T", "--no-target-directory") {
		f.reachOperands(c.dest)
	}
	for _, source := range c.sources {
		f.reachOperands(c.dest + "/" + path.Base(source))
	}
	if program == "mv" {
		f.reachOperands(c.sources...)
	}
}

func (f frame) reachOfGit(args []string) {
	f, subcommand, args := f.gitSubcommand(args)
	a := parseArguments(args)
	switch subcommand {
	case "mv":
		f.reachOfCopy("mv", args)
	case "rm", "restore":
		f.reachAnywhereIf(len(a.operands) == 0 || strings.ContainsAny(strings.Join(a.operands, ""), ":*?"))
		f.reachOperands(a.operands...)
		if subcommand == "restore" {
			f.reachUnfollowed(a.operands)
		}
	case "stash":
		f.reachAnywhereIf(len(args) == 0 || args[0] != "list" && args[0] != "show")
	default:
		f.reachAnywhereIf(!slices.Contains(harmlessGit, subcommand) || a.has("--output"))
	}
}

func (f frame) reachOfFind(args []string) {
	starts, words := splitFindArguments(args)
	f.lineReach.Lists = true
	f.reachAnywhereIf(containsAny(words, []string{"-fprint", "-fprint0", "-fprintf", "-fls", "-ok", "-okdir", "-execdir"}))
	if slices.Contains(words, "-delete") {
		f.reachUnfollowed(starts)
	}
}

func (f frame) reachOfReader(r reader, args []string) {
	a, scripts, files := r.parse(args)
	f.reachAnywhereIf((r.isSed || r.isAwk) && a.has(r.readsFile...))
	f.reachAnywhereIf(r.isSed && slices.ContainsFunc(scripts, sedWrites.MatchString))
	f.reachAnywhereIf(r.isAwk && slices.ContainsFunc(scripts, awkWrites.MatchString))
	if r.editsInPlace(a) {
		f.reachUnfollowed(files) // This takes in their backups.
	}
	if len(files) == 2 && (slices.Contains(r.names, "uniq") || slices.Contains(r.names, "xxd")) {
		f.reachOperands(files[1]) // their second operand is written
	}
}

func (f frame) reachOperands(words ...string) {
	for _, word := range words {
		f.reachWord(word)
		for _, follow := range []bool{keepLink, followLink} {
			p, _ := f.locateWord(word, follow)
			if p != "" {
				f.reachAnywhereIf(glob.Under(f.root, p))
				f.lineReach.Operands = append(f.lineReach.Operands, f.relative(p))
			}
		}
	}
}

// reachUnfollowed takes in every path that starts as one of the words does, whatever the effects say of it.
func (f frame) reachUnfollowed(words []string) {
	for _, word := range words {
		f.reachWord(word)
		if p, _ := f.locateWord(word, keepLink); p != "" {
			f.reachPrefix(path.Split(p))
		}
	}
}

func (f frame) reachFolders(words []string) {
	for _, word := range words {
		f.reachWord(word)
		if p, _ := f.locateWord(word, followLink); p != "" {
			f.lineReach.Folders = append(f.lineReach.Folders, f.relative(p))
		}
	}
}

// reachWord is for a word that names a file to change. It notes what is known of a path that cannot be worked out.
func (f frame) reachWord(word string) {
	if f.lineReach == nil {
		return
	}
	f.reachAnywhereIf(f.dirIsGuess && !path.IsAbs(word))
	f.reachAnywhereIf(strings.HasPrefix(word, unknown) && f.foldersBehind(word) == nil)
	for _, folder := range f.foldersBehind(word) {
		f.reachPrefix(folder, "")
	}
	start, _, isBlind := strings.Cut(absolute(word, f.dir), unknown)
	if isBlind && f.foldersBehind(word) == nil {
		f.reachPrefix(path.Split(start))
	}
}

func (f frame) reachPrefix(folder, startOfName string) {
	p, _ := f.locate(folder, followLink)
	prefix := strings.TrimSuffix(p, "/") + "/" + startOfName
	if strings.HasPrefix(f.root+"/", prefix) {
		f.lineReach.Anywhere = true
	} else if inVault, isInside := strings.CutPrefix(prefix, f.root+"/"); isInside {
		f.lineReach.Prefixes = append(f.lineReach.Prefixes, inVault)
	}
}
