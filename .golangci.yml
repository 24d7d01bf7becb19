version: "2"

run:
  build-tags: [realcli, browser]

linters:
  default: standard
  enable: [depguard, errorlint, misspell, nilerr, revive, unconvert, unparam, usetesting]
  settings:
    misspell:
      locale: UK
      mode: restricted
    # Data flows one way: schemas, fixtures, adapter or evaluator, gate, runner and reports, commands.
    depguard:
      rules:
        schemas:
          files: ["**/schemas/*.go"]
          list-mode: lax
          allow: [github.com/vaultgate/migrate/internal/text/textfile]
          deny:
            - {pkg: github.com/vaultgate/migrate, desc: formats depend on nothing else in the project but the opening of files}
        fixtures:
          files: ["**/fixtures/*.go", "!$test"]
          deny:
            - {pkg: github.com/vaultgate/migrate/adapter, desc: fixtures are data}
            - {pkg: github.com/vaultgate/migrate/evaluator, desc: fixtures are data}
        adapter:
          files: ["**/adapter/**", "!$test"]
          deny:
            - {pkg: github.com/vaultgate/migrate/evaluator, desc: capturing does not grade}
            - {pkg: github.com/vaultgate/migrate/internal/run, desc: the runner drives the adapter}
            - {pkg: github.com/vaultgate/migrate/internal/run/store, desc: the runner stores what the adapter captured}
        evaluator:
          files: ["**/evaluator/**", "!$test"]
          deny:
            - {pkg: github.com/vaultgate/migrate/adapter, desc: grading is a function of stored evidence}
            - {pkg: github.com/vaultgate/migrate/internal/run, desc: grading is a function of stored evidence}
            - {pkg: github.com/vaultgate/migrate/internal/report, desc: reports read results}
            - {pkg: os/exec, desc: only the adapter starts processes}
        report:
          files: ["**/internal/report/**", "!$test"]
          deny:
            - {pkg: github.com/vaultgate/migrate/adapter, desc: reports read results}
            - {pkg: github.com/vaultgate/migrate/internal/run, desc: reports read results}
            - {pkg: os/exec, desc: only the adapter starts processes}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
