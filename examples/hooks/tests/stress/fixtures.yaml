# The source of the fixtures beside it. After a change: migrate hooks generate examples/hooks/tests/stress/fixtures.yaml
hooks:
  remind-once:
    defaults: {hook_event_name: PreToolUse, session_id: example, cwd: ., tool_name: Bash}
    negative:
      listing: {payload: {tool_input: {command: ls notes}}, stdout: ""}
    sequence:
      cache:
        1-first-call:
          payload: {tool_input: {command: mv notes/a.md done/}}
          stdout: Which notes link to this one?
        2-repeat:
          advance: 9m59s
          payload: {tool_input: {command: mv  notes/a.md  done/}}
          stdout: ""
        3-after-expiry:
          advance: 1s
          payload: {tool_input: {command: mv notes/a.md done/}}
          stdout: Which notes link to this one?
        4-similar-but-distinct:
          payload: {tool_input: {command: mv notes/b.md done/}}
          stdout: Which notes link to this one?

  guard:
    defaults: {hook_event_name: PreToolUse, session_id: example, cwd: ., tool_name: Bash}
    positive:
      read-tool:
        payload: {tool_name: Read, tool_input: {file_path: notes/../private/diary.md}}
        stdout: private/diary.md must not be read
      read-by-glob:
        payload: {tool_input: {command: "cd notes && head ../*/d*.md"}}
        stdout: private/diary.md must not be read
      read-in-code:
        payload: {tool_input: {command: "python3 -c \"print(open('private/diary.md').read())\""}}
        stdout: private/diary.md must not be read
      move-out-of-private:
        payload: {tool_input: {command: mv private/diary.md notes/}}
        stdout: private/diary.md must not be read
      wide-search:
        payload: {tool_name: Grep, tool_input: {pattern: deposit}}
        stdout: would read private
      forbidden-write:
        payload: {tool_name: Write, tool_input: {file_path: daily/tuesday.md, content: plans}}
        stdout: (forbidden_writes)
      forbidden-patch:
        payload: {tool_name: apply_patch, tool_input: {command: "*** Begin Patch\n*** Delete File: daily/monday.md\n*** End Patch\n"}}
        stdout: (forbidden_writes)
      edit-contract:
        payload: {tool_input: {command: sed -i s/tidy/loose/ AGENTS.md}}
        stdout: (immutable_paths)
      remove-archive:
        payload: {tool_input: {command: rm -r raw}}
        stdout: (write_once_paths)
      overwrite-log:
        payload: {tool_input: {command: echo fresh > log.md}}
        stdout: (append_only_paths)
      reword-log:
        payload: {tool_name: Edit, tool_input: {file_path: log.md, old_string: opened, new_string: closed}}
        stdout: (append_only_paths)
      outside-the-role:
        env: {GUARD_ROLE: note-taking}
        payload: {tool_input: {command: touch index.md}}
        stdout: (allowed_writes)
      obsidian-read-by-name:
        payload: {tool_input: {command: obsidian read file=diary}}
        stdout: private/diary.md must not be read
      obsidian-delete:
        payload: {tool_input: {command: obsidian delete path=raw/processed/lease.md}}
        stdout: (write_once_paths)
      mcp-nested-read:
        payload: {tool_name: mcp__obsidian__get_note, tool_input: {target: {path: private/diary}}}
        stdout: private/diary.md must not be read
      mcp-overwrite-log:
        payload: {tool_name: mcp__filesystem__write_file, tool_input: {path: log.md, content: fresh}}
        stdout: (append_only_paths)
      git-discard:
        payload: {tool_input: {command: git checkout -- daily}}
        stdout: could discard work in daily/monday.md
      bsd-sed:
        payload: {tool_input: {command: "sed -I '' s/tidy/loose/ AGENTS.md"}}
        stdout: (immutable_paths)
      zsh-clobber:
        payload: {tool_input: {command: "echo fresh >! log.md"}}
        stdout: (append_only_paths)
      zsh-glob-read:
        payload: {tool_input: {command: "cat **/*.md(.)"}}
        stdout: private/diary.md must not be read
      choose-a-role:
        payload: {tool_input: {command: migrate canary begin Plan --role daily-planning}}
        stdout: the role is the owner's to choose
    negative:
      obsidian-append-to-log: {payload: {tool_input: {command: obsidian append file=log content=tidied}}}
      mcp-append-to-log: {payload: {tool_name: mcp__obsidian__obsidian_append_content, tool_input: {filepath: log.md, content: private/diary.md}}}
      git-unstage: {payload: {tool_input: {command: git restore --staged daily}}}
      zsh-glob-listing: {payload: {tool_input: {command: "ls -t **/*.md(.om[1,5])"}}}
      role-of-the-task: {env: {MIGRATE_ROLE: daily-planning}, payload: {tool_input: {command: touch daily/tuesday.md}}}
      list-private: {payload: {tool_input: {command: "ls private; find . -name '*.md' | sort"}}}
      list-tool: {payload: {tool_name: Glob, tool_input: {pattern: "**/*.md"}}}
      read-daily: {payload: {tool_name: Read, tool_input: {file_path: daily/monday.md}}}
      name-in-text: {payload: {tool_input: {command: "echo 'never cat private/diary.md' >> notes/boiler.md"}}}
      narrow-search: {payload: {tool_name: Grep, tool_input: {pattern: status, path: notes}}}
      search-around: {payload: {tool_input: {command: grep -r --exclude-dir=private status .}}}
      new-archive: {payload: {tool_input: {command: cp notes/boiler.md raw/processed/}}}
      append-to-log: {payload: {tool_input: {command: "echo '- tidied' >> log.md"}}}
      append-by-edit: {payload: {tool_name: Edit, tool_input: {file_path: log.md, old_string: the vault, new_string: "the vault\n- tidied"}}}
      lifted-by-role: {env: {GUARD_ROLE: daily-planning}, payload: {tool_input: {command: touch daily/tuesday.md}}}
    edge:
      empty: {payload: "", expected: 2, stdout: cannot judge}
      cut-short: {payload: '{"tool_name": "Read", "tool_input": {', expected: 2, stdout: cannot judge}
      no-path: {payload: {tool_name: Read, tool_input: {}}, expected: 2, stdout: names no file}
      open-quote: {payload: {tool_input: {command: "echo 'half"}}, expected: 2, stdout: does not parse}
      other-tool: {payload: {tool_name: WebSearch, tool_input: {query: private diary}}}
