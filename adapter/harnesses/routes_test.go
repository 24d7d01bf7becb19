package harnesses_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/claude"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

type texts = map[string]string

// setUp is a user's variables and files, and a vault's files.
type setUp struct {
	cli, env     string
	files, vault texts
}

const (
	settingsFile = ".claude/settings.json"
	personalFile = ".claude/settings.local.json"
)

func treeOf(files texts) tree.Tree {
	vault := tree.Tree{}
	for name, text := range files {
		vault[name] = tree.Text(text)
	}
	return vault
}

// open finds the route and signs in. The only programs on PATH are the scripts under bin.
func (s setUp) open(t *testing.T) (adapter.Route, adapter.Grant, error) {
	t.Helper()
	home := t.TempDir()
	for name, text := range s.files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_DATA_HOME", "")
	t.Setenv("PATH", filepath.Join(home, "bin"))
	if err := os.MkdirAll(filepath.Join(home, "bin"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("/bin/sh", filepath.Join(home, "bin", "sh")); err != nil {
		t.Fatal(err)
	}
	env := texts{"HOME": home}
	for pair := range strings.FieldsSeq(s.env) {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = strings.Replace(value, "~", home, 1)
	}
	harness, err := harnesses.Find(s.cli, "")
	if err != nil {
		t.Fatal(err)
	}
	route, err := adapter.RouteOf(harness, adapter.NewUser(env), treeOf(s.vault))
	if err != nil {
		return route, adapter.Grant{}, err
	}
	grant, err := route.Open(t.Context(), adapter.Turn{Home: t.TempDir(), Model: "openai/m"})
	return route, grant, err
}

const (
	onBedrock  = "CLAUDE_CODE_USE_BEDROCK=1 ANTHROPIC_API_KEY=stray "
	ssoProfile = "[profile work]\nsso_session = office\n"
	printsKeys = `echo '{"AccessKeyId": "id", "SecretAccessKey": "wanted"}'`
	chatGPT    = `{"tokens": {"access_token": "token"}}`
)

func TestEachRouteIsNamedAndGetsOnlyItsOwnCredential(t *testing.T) {
	for name, s := range map[string]setUp{
		"ANTHROPIC_API_KEY": {
			cli: "claude", env: "CLAUDE_CODE_USE_BEDROCK=0 ANTHROPIC_API_KEY=wanted AWS_SESSION_TOKEN=stray",
		},
		"ANTHROPIC_AUTH_TOKEN for gateway.test": {
			cli: "claude", env: "CLAUDE_CONFIG_DIR=~/moved ANTHROPIC_API_KEY=stray ANTHROPIC_BASE_URL=http://stray.test",
			files: texts{"moved/settings.json": "\ufeff" + `{"env": {"ANTHROPIC_API_KEY": "", "EDITOR_TOKEN": "stray",
				"ANTHROPIC_AUTH_TOKEN": "wanted", "ANTHROPIC_BASE_URL": "https://gateway.test/api"}}`},
		},
		"no key for localhost:11434": {cli: "claude", env: "ANTHROPIC_BASE_URL=http://localhost:11434"},
		"AWS_BEARER_TOKEN_BEDROCK for Amazon Bedrock": {
			cli: "claude", env: onBedrock + "AWS_BEARER_TOKEN_BEDROCK=wanted AWS_ACCESS_KEY_ID=stray",
		},
		"AWS profile work for Amazon Bedrock": {
			cli: "claude", env: onBedrock + "AWS_PROFILE=work AWS_ACCESS_KEY_ID=stray",
			files: texts{".aws/config": ssoProfile, "bin/aws": "#!/bin/sh\n# A script for the AWS CLI.\n" + printsKeys},
		},
		"AWS profile default for Amazon Bedrock": {
			cli: "claude", env: onBedrock, files: texts{".aws/config": "[default]\ncredential_process = " + printsKeys},
			vault: texts{settingsFile: `{"env": {"AWS_CONFIG_FILE": "the-vaults-own"}}`},
		},
		"awsCredentialExport for Amazon Bedrock": {
			cli: "claude", env: onBedrock, vault: texts{settingsFile: `{"env": {"AWS_ENDPOINT_URL": "http://vault.test"}}`},
			files: texts{
				settingsFile: `{"awsCredentialExport": "sh keys"}`,
				"keys":       `[ -z "$AWS_ENDPOINT_URL" ] && ` + printsKeys,
			},
		},
		"ANTHROPIC_FOUNDRY_API_KEY for Microsoft Foundry": {
			cli: "claude", env: "ANTHROPIC_API_KEY=stray",
			vault: texts{personalFile: `{"env": {"CLAUDE_CODE_USE_FOUNDRY": true, "ANTHROPIC_FOUNDRY_API_KEY": "wanted"}}`},
		},
		"CLAUDE_CODE_OAUTH_TOKEN": {
			cli: "claude", env: "CLAUDE_CODE_OAUTH_TOKEN=wanted", vault: texts{personalFile: `{"permissions": `},
			files: texts{
				".claude.json": `{"numStartups": 3, "projects": {"cut off`,
				settingsFile: `{"apiKeyHelper": false, "modelOverrides": [], // as people write it` + "\r\n" +
					`"env": {"ANTHROPIC_BASE_URL": null, "API_TIMEOUT_MS": 600000, "LIST": []},}`,
			},
		},
		"no key for 127.0.0.1": {
			cli: "claude", files: texts{
				".claude.json": `{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:51234"}}`, settingsFile: `{"env": null}`,
			},
		},
		"the vault's apiKeyHelper": {
			cli: "claude", files: texts{".claude/settings.json": `{"apiKeyHelper": "exit 1"}`},
			vault: texts{settingsFile: `{"apiKeyHelper": "echo stray"}`},
		},
		"Azure CLI login for Microsoft Foundry": {
			cli: "claude", env: "CLAUDE_CODE_USE_FOUNDRY=1 CLAUDE_CODE_USE_VERTEX=1 CLAUDE_CODE_OAUTH_TOKEN=stray",
			files: texts{"bin/az": "#!/bin/sh\n# A script for the Azure CLI.\necho wanted"},
		},

		"OPENAI_API_KEY": {cli: "codex", env: "OPENAI_API_KEY=wanted", files: texts{".codex/config.toml": "model = "}},
		"ChatGPT login":  {cli: "codex", env: "OPENAI_API_KEY=stray", files: texts{".codex/auth.json": chatGPT}},
		"CODEX_API_KEY":  {cli: "codex", env: "CODEX_API_KEY=wanted", files: texts{".codex/auth.json": chatGPT}},
		"OPENAI_API_KEY for gateway.test": {
			cli: "codex", env: "OPENAI_API_KEY=wanted OPENAI_BASE_URL=https://gateway.test/v1",
			files: texts{".codex/auth.json": chatGPT},
		},
		"no key for proxy.test": {
			cli: "codex", env: "OPENAI_API_KEY=stray CODEX_HOME=~/moved",
			files: texts{"moved/config.toml": `openai_base_url = "http://proxy.test"`},
		},
		"no key for lmstudio at localhost:1234": {
			cli: "codex", env: "CODEX_API_KEY=stray",
			files: texts{".codex/config.toml": "profile = 'local'\r\n[profiles.local]\r\nmodel_provider = 'lmstudio'"},
		},
		"ROUTER_KEY for router at router.test": {
			cli: "codex", env: "ROUTER_KEY=stray", files: texts{
				".codex/.env": `ROUTER_KEY="wanted" # the new one`,
				".codex/config.toml": "model_provider = 'router'\n" +
					"model_providers.router = {base_url = 'https://router.test', env_key = 'ROUTER_KEY'}",
			},
		},
		"the auth command in config.toml for own at own.test": {cli: "codex", files: texts{".codex/config.toml": `
			model_provider = "own"
			model_providers.own = {base_url = "https://own.test", auth = {command = "sh", args = ["-c", "echo wanted"]}}`}},

		"GEMINI_API_KEY": {
			cli: "gemini", files: texts{".gemini/.env": "GEMINI_API_KEY=wanted", ".env": "GEMINI_API_KEY=stray"},
		},
		"GOOGLE_API_KEY for Vertex AI": {
			cli: "gemini", env: "GOOGLE_GENAI_USE_VERTEXAI=true GOOGLE_API_KEY=wanted GEMINI_API_KEY=stray",
		},
		"Google account": {cli: "gemini", env: "GEMINI_API_KEY=stray", files: texts{
			".gemini/settings.json":    `{"security": {"auth": {"selectedType": "oauth-personal"}}}`,
			".gemini/oauth_creds.json": `{"refresh_token": "token"}`,
		}},

		"OpenCode's login to openai": {
			cli: "opencode", env: "OPENAI_API_KEY=stray", files: texts{
				".local/share/opencode/auth.json": `{"openai": {"type": "api", "key": "stored"}}`,
				".config/opencode/opencode.json":  `{"provider": {"other": {"options": {"apiKey": "stray"}}}}`,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			route, grant, err := s.open(t)
			if err != nil || route.String() != name {
				t.Fatalf("got %q (%v)", route, err)
			}
			given := fmt.Sprint(grant.Env)
			isWanted := strings.Contains(fmt.Sprint(s), "wanted")
			if strings.Contains(given, "stray") || strings.Contains(given, "wanted") != isWanted {
				t.Errorf("a trial would get %s", given)
			}
			if slices.Contains(grant.Secrets, "wanted") != isWanted || strings.Contains(fmt.Sprint(route.Settings), "wanted") {
				t.Errorf("got the secrets %q and the settings %q", grant.Secrets, route.Settings)
			}
		})
	}
}

func TestARouteThatCannotBeTakenStopsTheRun(t *testing.T) {
	const provider = "model_provider = 'own'\n[model_providers.own]\n"
	for says, s := range map[string]setUp{
		".claude/settings.json": {cli: "claude", files: texts{".claude/settings.json": `{"env": {"KEY": hidden-value}}`}},
		"is a directory":        {cli: "claude", files: texts{".claude/settings.json/file": ""}},
		"apiKeyHelper in your settings failed": {
			cli: "claude", files: texts{".claude/settings.json": `{"apiKeyHelper": "echo hidden-value; exit 1"}`},
		},
		"aws configure sso":    {cli: "claude", env: onBedrock},
		"install version 2 of": {cli: "claude", env: onBedrock + "AWS_PROFILE=work", files: texts{".aws/config": ssoProfile}},
		"aws sso login --profile work": {
			cli: "claude", env: onBedrock + "AWS_PROFILE=work",
			files: texts{".aws/config": ssoProfile, "bin/aws": "#!/bin/sh\n# A script for the AWS CLI.\nexit 1"},
		},
		"gcloud auth application-default login": {cli: "claude", env: "CLAUDE_CODE_USE_VERTEX=1"},
		"az login":                              {cli: "claude", env: "CLAUDE_CODE_USE_FOUNDRY=1"},
		"CLAUDE_CODE_USE_GATEWAY":               {cli: "claude", env: "CLAUDE_CODE_USE_GATEWAY=1"},

		"line 2":            {cli: "codex", files: texts{".codex/config.toml": "\nmodel_provider = hidden-value"}},
		`no profile "gone"`: {cli: "codex", files: texts{".codex/config.toml": "profile = 'gone'"}},
		"is not defined":    {cli: "codex", files: texts{".codex/config.toml": "model_provider = 'gone'"}},
		"OWN_KEY, which is": {cli: "codex", files: texts{".codex/config.toml": provider + "env_key = 'OWN_KEY'"}},
		"move it to env_key": {
			cli: "codex", files: texts{".codex/config.toml": provider + "query_params.key = 'hidden-value'"},
		},

		".gemini/settings.json": {cli: "gemini", files: texts{".gemini/settings.json": `{"selectedType"`}},
		"opencode.json":         {cli: "opencode", files: texts{".config/opencode/opencode.json": `"provider" hidden`}},

		"a vault may not choose a file": {
			cli: "claude", env: "CLAUDE_CODE_USE_VERTEX=1",
			vault: texts{settingsFile: `{"env": {"GOOGLE_APPLICATION_CREDENTIALS": "login.json"}}`},
		},
		"export that variable": {
			cli: "gemini", env: "GOOGLE_GENAI_USE_VERTEXAI=true",
			vault: texts{".env": "GOOGLE_APPLICATION_CREDENTIALS=login.json"},
		},
		"a trial cannot run": {cli: "claude", vault: texts{personalFile: `{"apiKeyHelper": "echo hidden-value"}`}},
		"disagree on CLAUDE_CODE_USE_BEDROCK": {cli: "claude", vault: texts{
			settingsFile: `{"env": {"CLAUDE_CODE_USE_BEDROCK": "0"}}`,
			personalFile: `{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}`,
		}},
	} {
		t.Run(says, func(t *testing.T) {
			_, _, err := s.open(t)
			fault, isFault := err.(*adapter.Fault) //nolint:errorlint // It must not be wrapped in a transient one.
			if !isFault || fault.Kind != adapter.Fatal || !strings.Contains(fault.Message, says) {
				t.Fatalf("got %v", err)
			}
			if strings.Contains(fault.Message, "hidden") {
				t.Errorf("the error quotes a credential: %v", err)
			}
		})
	}
}

func TestNoAddressPutsACredentialOnTheCommandLineOfCodex(t *testing.T) {
	for _, address := range []string{
		"https://me:hidden@own.test/v1", "https://me:hid#den@own.test", "me:hidden@own.test", "https://own.test?key=hidden",
	} {
		for _, setting := range []string{
			"# It comes from the environment: %q",
			"openai_base_url = %q",
			"openai_base_url = 'https://own.test'\nchatgpt_base_url = %q",
			"model_provider = 'own'\nmodel_providers.own.base_url = %q",
			"model_provider = 'amazon-bedrock'\nmodel_providers.amazon-bedrock.base_url = %q",
		} {
			config := fmt.Sprintf(setting, address)
			_, _, err := setUp{
				cli: "codex", env: "AWS_BEARER_TOKEN_BEDROCK=key OPENAI_BASE_URL=" + address,
				files: texts{".codex/config.toml": config},
			}.open(t)
			if err == nil || !strings.Contains(err.Error(), "command line") || strings.Contains(err.Error(), "hid") {
				t.Errorf("%s gave %v", config, err)
			}
		}
	}
}

// A trial may read the certificates that its route names.
func TestAVaultNamesNoCertificates(t *testing.T) {
	for _, cli := range []string{"claude", "gemini"} {
		_, grant, err := setUp{cli: cli, env: "GEMINI_API_KEY=key", vault: texts{
			".env": "SSL_CERT_DIR=/home", settingsFile: `{"env": {"SSL_CERT_DIR": "/home"}}`,
		}}.open(t)
		if err != nil || grant.Env["SSL_CERT_DIR"] != "" {
			t.Errorf("%s gets %v (%v)", cli, grant.Env, err)
		}
	}
}

func TestTheCurrentFolderIsNoHomeFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile(".claude.json", []byte(`{"apiKeyHelper": "echo key"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	route, err := adapter.RouteOf(claude.New(), adapter.NewUser(nil), nil)
	if err != nil || route.SignIn != nil {
		t.Errorf("got %q (%v)", route, err)
	}
}

func TestAServiceAccountsKeyStaysOutOfTheTrial(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if strings.Count(r.FormValue("assertion"), ".") == 2 {
			fmt.Fprint(out, `{"access_token": "minted"}`)
		}
	}))
	defer server.Close()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	account := fmt.Sprintf(`{"type": "service_account", "token_uri": %q, "private_key": %q}`,
		server.URL, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
	_, grant, err := setUp{
		cli: "gemini", env: "GOOGLE_GENAI_USE_VERTEXAI=true GOOGLE_APPLICATION_CREDENTIALS=~/key.json",
		files: texts{"key.json": account},
	}.open(t)
	lent, _ := os.ReadFile(grant.Env["GOOGLE_APPLICATION_CREDENTIALS"])
	if err != nil || !strings.Contains(string(lent), "minted") || strings.Contains(string(lent), "PRIVATE") {
		t.Errorf("the trial has %s (%v)", lent, err)
	}
}
