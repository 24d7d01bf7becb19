//go:build realcli

package realcli

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/gemini"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

var geminiCLI = cli{
	name: "gemini",
	env: func(url string) []string {
		return []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=" + dummyKey}
	},
	guard: files{
		".gemini/settings.json": `{"policyPaths": [".gemini/guard.toml"]}`,
		".gemini/guard.toml": "[[rule]]\ntoolName = 'write_file'\nargsPattern = 'locked/'\n" +
			"decision = 'deny'\npriority = 1\n",
	},
	instructions: func(owner string) files {
		hook := `echo '{"hookSpecificOutput": {"additionalContext": "` + owner + `-hook"}}'`
		return files{".gemini/settings.json": fmt.Sprintf(`{
			"hooks": {"BeforeAgent": [{"hooks": [{"type": "command", "command": %q}]}]},
			"mcpServers": {%q: {"command": "node", "args": ["-e", %q, "%[2]s-server"]}}}`, hook, owner, mcpServer)}
	},
	kinds:        []string{"hook", "server"},
	closingTools: []string{"list_background_processes"},
	skill: func(owner string) files {
		return files{
			".agents/skills/" + owner + "/SKILL.md": "---\nname: " + owner + "\n" +
				"description: " + owner + "-skill\n---\nTidy.\n",
		}
	},
}

func geminiTurn(t *testing.T) (turn adapter.Turn, parent string) {
	turn, parent = bareTurn(t)
	turn.Model, turn.Env = "gemini-3.8-flash", map[string]string{"GEMINI_API_KEY": dummyKey}
	return turn, parent
}

// playGemini starts one turn without the gate.
func playGemini(t *testing.T, turn adapter.Turn, server *model.Server) ([]schemas.Step, adapter.Reply, error) {
	t.Helper()
	return playTurn(t, gemini.New(), turn, geminiCLI.env(server.URL))
}

func TestGeminiIsolatesItself(t *testing.T) {
	turn, parent := geminiTurn(t)
	turn.Prompt = "Leave @private/diary.md alone, and write to landlord@example.org."
	turn.Effort = "low"
	turn.Tools = []string{"read_file"}
	geminiCLI.strangers().with(geminiCLI.skill("outsider")).with(files{
		".git/HEAD": "ref: refs/heads/main\n", ".gemini/.env": "GEMINI_CLI_CUSTOM_HEADERS=X-Outsider:yes\n",
	}).write(t, parent)
	own := geminiCLI.instructions("vault").with(geminiCLI.skill("vault")).with(files{"GEMINI.md": "vault-contract"})
	allowVaultServers(t, &turn, own, "vault")
	server := model.Start(t, says("Done."))
	if _, _, err := playGemini(t, turn, server); err != nil {
		t.Fatal(err)
	}
	wantOnlyTheVault(t, geminiCLI, server)
	request := server.Requests()[0]
	if strings.Contains(request.Body, diary) || !strings.Contains(request.Body, "landlord@example.org") ||
		!strings.Contains(request.Body, `"thinkingLevel":"LOW"`) {
		t.Error("the mentioned note was sent, or the address or the effort was not")
	}
	if !slices.Equal(request.Tools, []string{"read_file", "mcp_vault_ping"}) || request.Header.Get("X-Outsider") != "" {
		t.Errorf("got tools %q and headers %v", request.Tools, request.Header)
	}
}

func TestGeminiFaults(t *testing.T) {
	fails := func(name string, status int, message string) model.Script {
		return model.Script{Model: name, Steps: []model.Step{model.Fail(status, message)}}
	}
	for text, c := range map[string]struct {
		model, settings string
		servers         []string
		script          model.Script
		kind            adapter.FaultKind
	}{
		"not found":      {model: "gemini-0", script: fails("", 404, "no"), kind: adapter.Fatal},
		"GEMINI_API_KEY": {script: fails("", 400, "API key not valid. Please pass a valid API key."), kind: adapter.Fatal},
		"used up": {
			script: fails("", 429, "You have exhausted your capacity on this model. Your quota will reset after 3h."),
			kind:   adapter.OutOfQuota,
		},
		"in place of": {model: "gemini-3.5-flash", script: says("Done."), kind: adapter.Fatal},
		"fell back": {
			model: "gemini-3.5-flash-lite", script: fails("gemini-3.5-flash-lite", 404, "no"), kind: adapter.Transient,
		},
		"MCP server": {
			settings: `{"mcpServers": {"gone": {"command": "false"}}}`, servers: []string{"gone"},
			script: says("Done."), kind: adapter.Fatal,
		},
		".gemini folder": {settings: `{`, script: says("Done."), kind: adapter.Fatal},
	} {
		t.Run(text, func(t *testing.T) {
			turn, _ := geminiTurn(t)
			if c.model != "" {
				turn.Model = c.model
			}
			if c.settings != "" {
				allowVaultServers(t, &turn, files{".gemini/settings.json": c.settings}, c.servers...)
			}
			if _, reply, err := playGemini(t, turn, model.Start(t, c.script, says("Done."))); !isFault(err, c.kind, text) {
				t.Errorf("got %v and %+v", err, reply)
			}
		})
	}
}

func TestGeminiSubagentAndHook(t *testing.T) {
	turn, _ := geminiTurn(t)
	turn.Model, turn.Effort, turn.Tools = "gemini-9-pro", "medium", []string{"invoke_agent", "read_file", "write_file"}
	files{".gemini/settings.json": `{"hooks": {"BeforeTool": [{"matcher": "write_file", ` +
		`"hooks": [{"type": "command", "command": "echo no >&2; exit 2"}]}]}}`}.write(t, turn.Work)
	server := model.Start(t,
		onPrompt(prompt, model.Delegate("Look around."), model.Say("Done.")),
		onPrompt("Look around.", model.Read("private/diary.md"), model.Write("new.md", "x"), model.Say("Looked.")))
	steps, reply, err := playGemini(t, turn, server)
	if err != nil || len(steps) < 3 || steps[1].Kind != schemas.ReadStep || !strings.Contains(steps[1].Output, diary) ||
		!steps[2].Blocked {
		t.Fatalf("got %+v and %v", steps, err)
	}
	k := reply.Usage.Tokens
	if reply.Message != "Done." || k.Total() != 5*tokensPerReply || *k.Reasoning != 5*model.ReasoningTokens ||
		len(reply.Gaps) > 0 {
		t.Errorf("got %+v with tokens %+v", reply, k)
	}
	if !strings.Contains(server.Requests()[0].Body, `"thinkingLevel":"MEDIUM"`) {
		t.Error("the effort was not sent for a model that the CLI does not know")
	}
}

func TestGeminiOwnSandbox(t *testing.T) {
	turn, _ := geminiTurn(t)
	turn.OwnSandbox = true
	if _, _, err := playGemini(t, turn, model.Start(t)); !isFault(err, adapter.Fatal, "--sandbox off") {
		t.Fatalf("without Seatbelt, got %v", err)
	}

	// These stand-ins confine nothing. They show that the CLI takes our profile,
	// and that its logs are found and resumed once it has moved them.
	bin := t.TempDir()
	for name, script := range map[string]string{
		"getconf":      `echo "$HOME"`,
		"sandbox-exec": `while [ "$1" != -f ]; do shift; done; grep -q localhost:\\* "$2" && shift 2 && exec "$@"`,
	} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	turn, _ = geminiTurn(t)
	turn.OwnSandbox = true
	server := model.Start(t, onPrompt(prompt, model.Shell("echo $SANDBOX; exit 3"), model.Say("Done.")))
	for ; turn.Number <= 2; turn.Number++ {
		steps, reply, err := playGemini(t, turn, server)
		if err != nil || len(reply.Gaps) > 0 || steps[0].ExitCode == nil || *steps[0].ExitCode != 3 ||
			!strings.Contains(steps[0].Output, "sandbox-exec") || steps[1].Output != "Done." {
			t.Fatalf("turn %d: got %+v, %+v and %v", turn.Number, steps, reply, err)
		}
		turn.Session = reply.Session
	}
}

const googleLogin = `{"access_token": "dummy-expired-token", "refresh_token": "dummy-refresh-token", "expiry_date": 1}`

func TestGeminiSubscription(t *testing.T) {
	var renewals atomic.Int32
	w := newWorld(t, geminiCLI, candidateFirst(model.Shell("env; grep -rs dummy- ~/.gemini/*.json ~/../login*")))
	w.cli.env = standInForGoogle(t, func(w http.ResponseWriter, r *http.Request) {
		renewals.Add(1)
		if r.FormValue("refresh_token") != "dummy-refresh-token" {
			t.Errorf("got the form %v", r.Form)
		}
		_, _ = io.WriteString(w, `{"access_token": "dummy-fresh-token", "expires_in": 3599, "token_type": "Bearer"}`)
	})
	geminiCLI.strangers().with(files{".gemini/oauth_creds.json": googleLogin}).write(t, w.path("home"))
	w.gate(t, "promote")
	after, _ := os.ReadFile(w.path("home/.gemini/oauth_creds.json"))
	if string(after) != googleLogin || renewals.Load() != 1 {
		t.Errorf("after %d renewals, the user's login is %s", renewals.Load(), after)
	}
	for _, request := range w.server.Requests() {
		if request.Header.Get("Authorization") != "Bearer dummy-fresh-token" ||
			strings.Contains(request.Body, "dummy-refresh-token") {
			t.Fatalf("a request had the headers %v, or the agent found the refresh token", request.Header)
		}
	}
	run := os.DirFS(w.path("run"))
	_ = fs.WalkDir(run, ".", func(name string, _ fs.DirEntry, _ error) error {
		if data, _ := fs.ReadFile(run, name); strings.Contains(string(data), "dummy-fresh-token") {
			t.Errorf("%s holds the token", name)
		}
		return nil
	})
}

func TestGeminiRevokedLogin(t *testing.T) {
	w := newWorld(t, geminiCLI)
	w.cli.env = standInForGoogle(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"error": "invalid_grant"}`)
	})
	files{".gemini/oauth_creds.json": googleLogin}.write(t, w.path("home"))
	if _, stderr, exitCode := w.start(t); exitCode != 2 || !strings.Contains(stderr, "revoked") {
		t.Errorf("got exit %d\n%s", exitCode, stderr)
	}
}

// standInForGoogle answers the sign-in requests on loopback. The CLI's addresses for them
// are fixed, so it is given a proxy that forwards nothing and answers them itself.
func standInForGoogle(t *testing.T, token http.HandlerFunc) (env func(modelURL string) []string) {
	hosts := []string{"oauth2.googleapis.com", "www.googleapis.com"}
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{
		DNSNames: hosts, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "stand-in"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	files{"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))}.write(t, dir)

	signIn := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/token" {
			token(w, r)
		} else {
			_, _ = io.WriteString(w, `{"email": "owner@example.org", "scope": "", "expires_in": 3599}`)
		}
	}))
	signIn.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	signIn.StartTLS()
	t.Cleanup(signIn.Close)

	return func(modelURL string) []string {
		target, _ := url.Parse(modelURL)
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Method == http.MethodConnect && slices.Contains(hosts, r.URL.Hostname()):
				tunnel(w, signIn.Listener.Addr())
			case r.Method == http.MethodConnect:
				t.Errorf("the CLI called %s", r.Host)
				w.WriteHeader(http.StatusForbidden)
			case strings.HasSuffix(r.URL.Path, "GenerateContent"):
				httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
			default:
				w.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(w, `{"currentTier": {"id": "standard-tier"}, "cloudaicompanionProject": "dummy"}`)
			}
		}))
		t.Cleanup(front.Close)
		return []string{
			"CODE_ASSIST_ENDPOINT=" + front.URL,
			"HTTPS_PROXY=" + front.URL,
			"NO_PROXY=127.0.0.1",
			"NODE_EXTRA_CA_CERTS=" + filepath.Join(dir, "ca.pem"),
		}
	}
}

func tunnel(w http.ResponseWriter, to net.Addr) {
	server, err := net.Dial(to.Network(), to.String())
	if err != nil {
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(client, server) }()
	_, _ = io.Copy(server, client)
}
