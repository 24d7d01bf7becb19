package adapter

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// tokenReuse is how long a fetched credential is used again. Claude Code keeps a helper's key as long.
	tokenReuse = 5 * time.Minute
	// helperTimeout leaves time to unlock a password manager.
	helperTimeout = 2 * time.Minute
)

// User is the person who runs migrate, as their own CLI would find them.
type User struct {
	// Env is their whole environment.
	Env map[string]string

	memory *memory
}

// memory keeps a run on one route even if the user's settings change meanwhile, and lets its trials share a token.
type memory struct {
	filesLock sync.Mutex
	files     map[string]fileRead

	tokensLock sync.Mutex
	tokens     map[string]fetchedToken
}

type fileRead struct {
	data []byte
	err  error
}

type fetchedToken struct {
	value string
	at    time.Time
}

// NewUser makes a user who has these variables.
func NewUser(env map[string]string) *User {
	return &User{Env: env, memory: &memory{files: map[string]fileRead{}, tokens: map[string]fetchedToken{}}}
}

// CurrentUser has this process's variables.
func CurrentUser() *User {
	env := map[string]string{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return NewUser(env)
}

// Home is their home folder. Without one it holds nothing, or a vault's settings in the current folder would be theirs.
func (u *User) Home() string { return cmp.Or(u.Env["HOME"], os.DevNull) }

// With gives the same user with more variables, which outrank those that they had.
func (u *User) With(more map[string]string) *User {
	env := map[string]string{}
	maps.Copy(env, u.Env)
	maps.Copy(env, more)
	return &User{Env: env, memory: u.memory}
}

func (u *User) without(names []string) *User {
	fewer := u.With(nil)
	maps.DeleteFunc(fewer.Env, func(name, _ string) bool { return slices.Contains(names, name) })
	return fewer
}

// Variables gives the values of those variables that are not empty.
func (u *User) Variables(names ...string) map[string]string {
	values := map[string]string{}
	for _, name := range names {
		if u.Env[name] != "" {
			values[name] = u.Env[name]
		}
	}
	return values
}

// FirstSet names the first of these variables that is not empty, if any.
func (u *User) FirstSet(names ...string) string {
	for _, name := range names {
		if u.Env[name] != "" {
			return name
		}
	}
	return ""
}

// ReadSettings gives a file as it was when it was first asked for.
func (u *User) ReadSettings(path string) ([]byte, error) {
	u.memory.filesLock.Lock()
	defer u.memory.filesLock.Unlock()
	read, known := u.memory.files[path]
	if !known {
		read.data, read.err = os.ReadFile(path)
		u.memory.files[path] = read
	}
	return read.data, read.err
}

// Token gives the credential that was lately fetched from a source, or else fetches it.
func (u *User) Token(source string, fetch func() (string, error)) (string, error) {
	u.memory.tokensLock.Lock()
	defer u.memory.tokensLock.Unlock()
	if kept := u.memory.tokens[source]; time.Since(kept.at) < tokenReuse {
		return kept.value, nil
	}
	value, err := fetch()
	if err != nil {
		return "", err
	}
	u.memory.tokens[source] = fetchedToken{value: value, at: time.Now()}
	return value, nil
}

// Helper is a command of the user's own that prints a credential. It never comes from a vault, for it runs unconfined.
type Helper struct {
	// Name says which it is, and Remedy what to do if it fails. Its words and its output can hold a credential.
	Name, Remedy string
	Command      []string
	// Dir is where it runs, if not in the home folder.
	Dir string
}

// Run gives what a helper prints.
func (u *User) Run(ctx context.Context, helper Helper) (string, error) {
	return u.Token(strings.Join(helper.Command, "\x00"), func() (string, error) {
		limited, cancel := context.WithTimeout(ctx, helperTimeout)
		defer cancel()
		command := exec.CommandContext(limited, helper.Command[0], helper.Command[1:]...)
		command.Dir = cmp.Or(helper.Dir, u.Env["HOME"], "/")
		for name, value := range u.Env {
			command.Env = append(command.Env, name+"="+value)
		}
		command.WaitDelay = time.Second // It may leave an agent running that holds its output open.
		output, err := command.Output()
		printed := strings.TrimSpace(string(output))
		switch {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case command.ProcessState == nil || !command.ProcessState.Success():
			return "", &Fault{Kind: Fatal, Message: fmt.Sprintf("%s failed (%v); %s", helper.Name, err, helper.Remedy)}
		case printed == "":
			return "", &Fault{Kind: Fatal, Message: fmt.Sprintf("%s printed nothing; %s", helper.Name, helper.Remedy)}
		}
		return printed, nil
	})
}
