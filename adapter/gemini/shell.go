package gemini

const shellFile = ".gemini/shell.sh"

// shellStartUp hides the credentials from the agent's commands, which the CLI runs with `bash -c`.
// The CLI's own redaction will not do: it lets GEMINI_CLI_CUSTOM_HEADERS through, hides every *_KEY
// and *_TOKEN that the user passed on purpose, and can be turned off in the vault.
// GEMINI_CLI is set only for those commands, so a script that starts the CLI itself keeps the key.
const shellStartUp = `if [ -n "${GEMINI_CLI-}" ]; then
	unset GEMINI_API_KEY GEMINI_CLI_CUSTOM_HEADERS GOOGLE_CLOUD_ACCESS_TOKEN BASH_ENV
	unset GOOGLE_API_KEY GOOGLE_APPLICATION_CREDENTIALS
fi
`

// Bash expands the value, so naming the home folder by a variable spares it any quoting.
const shellVariable = "BASH_ENV=${GEMINI_CLI_HOME}/" + shellFile
