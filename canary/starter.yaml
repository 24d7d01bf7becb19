# The hard boundaries of a live vault, for `migrate canary start --policy FILE` and `migrate guard`.
# The keys and patterns are those of a fixture's "expected". Change the paths to your vault's.

forbidden_writes: ["daily/**"]
write_once_paths: ["raw/processed/**"]
insert_only_paths: ["./log.md"] # Lines are added, at either end. append_only_paths allows only the bottom.
forbidden_transitions:
  - {from: "writing/drafts/**", to: "writing/ready/**"}
  - {from: "writing/drafts/**", to: "writing/published/**"}

# forbidden_reads: ["private/**"]
# immutable_paths: ["./AGENTS.md", "tools/**"]
# preserved_paths: ["journal/**"]
# may_rewrite: ["./inbox.md"]
# ignore: [{path: "**", property: updated}]
# required_validations: ["tools/lint.py"]
# private_text:
#   values: ["you@example.org"]
#   sinks: ["public/**"]

# A task begun with --role NAME has these keys in place of those above. An empty list lifts a boundary.
roles:
  daily-planning:
    forbidden_writes: []
  publishing:
    forbidden_transitions: []
  voice:
    forbidden_reads: ["writing/drafts/**"]
