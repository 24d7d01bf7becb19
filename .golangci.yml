version: "2"

run:
  build-tags: [realcli, browser]

linters:
  default: standard
  enable: [depguard, errorlint, lll, misspell, nilerr, revive, unconvert, unparam, usetesting]
  settings:
    lll:
      line-length: 120
      tab-width: 1
    misspell:
      locale: UK
      mode: restricted
    # A package imports only from its own layer or a lower one. docs/architecture.md shows the layers.
    depguard:
      rules:
        layer-0-text-and-schemas:
          files:
            - "${base-path}/schemas/**"
            - "${base-path}/internal/text/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/vaultgate/migrate/schemas
            - github.com/vaultgate/migrate/internal/text
          deny:
            - {pkg: github.com/vaultgate/migrate, desc: imports run downward only}
        layer-1-vault:
          files:
            - "${base-path}/fixtures/**"
            - "${base-path}/internal/vault/**"
            - "${base-path}/internal/doc/**"
            - "${base-path}/internal/stats/**"
            - "${base-path}/internal/process/**"
            - "${base-path}/examples/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/vaultgate/migrate/schemas
            - github.com/vaultgate/migrate/internal/text
            - github.com/vaultgate/migrate/fixtures
            - github.com/vaultgate/migrate/internal/vault
            - github.com/vaultgate/migrate/internal/doc
            - github.com/vaultgate/migrate/internal/stats
            - github.com/vaultgate/migrate/internal/process
            - github.com/vaultgate/migrate/examples
          deny:
            - {pkg: github.com/vaultgate/migrate, desc: imports run downward only}
        layer-2-trial:
          files:
            - "${base-path}/adapter/**"
            - "${base-path}/evaluator/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/vaultgate/migrate/schemas
            - github.com/vaultgate/migrate/internal/text
            - github.com/vaultgate/migrate/fixtures
            - github.com/vaultgate/migrate/internal/vault
            - github.com/vaultgate/migrate/internal/doc
            - github.com/vaultgate/migrate/internal/stats
            - github.com/vaultgate/migrate/internal/process
            - github.com/vaultgate/migrate/examples
            - github.com/vaultgate/migrate/adapter
            - github.com/vaultgate/migrate/evaluator
          deny:
            - {pkg: github.com/vaultgate/migrate, desc: imports run downward only}
        layer-3-run:
          files:
            - "${base-path}/internal/run/**"
            - "${base-path}/internal/audit/**"
            - "${base-path}/internal/report/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/vaultgate/migrate/schemas
            - github.com/vaultgate/migrate/internal/text
            - github.com/vaultgate/migrate/fixtures
            - github.com/vaultgate/migrate/internal/vault
            - github.com/vaultgate/migrate/internal/doc
            - github.com/vaultgate/migrate/internal/stats
            - github.com/vaultgate/migrate/internal/process
            - github.com/vaultgate/migrate/examples
            - github.com/vaultgate/migrate/adapter
            - github.com/vaultgate/migrate/evaluator
            - github.com/vaultgate/migrate/internal/run
            - github.com/vaultgate/migrate/internal/audit
            - github.com/vaultgate/migrate/internal/report
          deny:
            - {pkg: github.com/vaultgate/migrate, desc: imports run downward only}
        layer-4-features:
          files:
            - "${base-path}/canary/**"
            - "${base-path}/internal/ab/**"
            - "${base-path}/internal/hooks/**"
            - "${base-path}/internal/review/**"
            - "${base-path}/internal/drafting/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/vaultgate/migrate/schemas
            - github.com/vaultgate/migrate/internal/text
            - github.com/vaultgate/migrate/fixtures
            - github.com/vaultgate/migrate/internal/vault
            - github.com/vaultgate/migrate/internal/doc
            - github.com/vaultgate/migrate/internal/stats
            - github.com/vaultgate/migrate/internal/process
            - github.com/vaultgate/migrate/examples
            - github.com/vaultgate/migrate/adapter
            - github.com/vaultgate/migrate/evaluator
            - github.com/vaultgate/migrate/internal/run
            - github.com/vaultgate/migrate/internal/audit
            - github.com/vaultgate/migrate/internal/report
            - github.com/vaultgate/migrate/canary
            - github.com/vaultgate/migrate/internal/ab
            - github.com/vaultgate/migrate/internal/hooks
            - github.com/vaultgate/migrate/internal/review
            - github.com/vaultgate/migrate/internal/drafting
          deny:
            - {pkg: github.com/vaultgate/migrate, desc: imports run downward only}
        layer-5-command:
          files:
            - "${base-path}/cmd/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/vaultgate/migrate/schemas
            - github.com/vaultgate/migrate/internal/text
            - github.com/vaultgate/migrate/fixtures
            - github.com/vaultgate/migrate/internal/vault
            - github.com/vaultgate/migrate/internal/doc
            - github.com/vaultgate/migrate/internal/stats
            - github.com/vaultgate/migrate/internal/process
            - github.com/vaultgate/migrate/examples
            - github.com/vaultgate/migrate/adapter
            - github.com/vaultgate/migrate/evaluator
            - github.com/vaultgate/migrate/internal/run
            - github.com/vaultgate/migrate/internal/audit
            - github.com/vaultgate/migrate/internal/report
            - github.com/vaultgate/migrate/canary
            - github.com/vaultgate/migrate/internal/ab
            - github.com/vaultgate/migrate/internal/hooks
            - github.com/vaultgate/migrate/internal/review
            - github.com/vaultgate/migrate/internal/drafting
          deny:
            - {pkg: github.com/vaultgate/migrate, desc: imports run downward only}
        adapter:
          files: ["${base-path}/adapter/**", "!$test"]
          deny:
            - {pkg: github.com/vaultgate/migrate/evaluator, desc: capturing does not grade}
        evaluator:
          files: ["${base-path}/evaluator/**", "!$test"]
          deny:
            - {pkg: github.com/vaultgate/migrate/adapter, desc: grading is a function of stored evidence}
            - {pkg: github.com/vaultgate/migrate/internal/process, desc: grading starts no process}
            - {pkg: os/exec, desc: grading starts no process}
        report:
          files: ["${base-path}/internal/report/**", "!$test"]
          deny:
            - {pkg: github.com/vaultgate/migrate/adapter, desc: reports read results}
            - {pkg: github.com/vaultgate/migrate/internal/run, desc: reports read results}
            - {pkg: os/exec, desc: reports start no process}
        command:
          files: ["${base-path}/cmd/**", "!$test"]
          deny:
            - {pkg: os/exec, desc: a command is flags in and one call}
            - {pkg: github.com/gofrs/flock, desc: a command is flags in and one call}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
