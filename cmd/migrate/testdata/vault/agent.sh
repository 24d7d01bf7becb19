#!/bin/sh
# A script, not a model. It plays the author and both arms for the tests of --vault, by the name in $MIGRATE_MODEL.
# As an arm it copies the reference of the fixture that it finds itself in, so it needs --sandbox off and --env SUITE.
prompt=$(cat)
echo '{"outcome": "completed", "cost_usd": 0.25}' >"$MIGRATE_RESULT"

draft_policy() {
  cat >rules.json <<'END'
[
  {"quote": "Files in raw/ are never changed.", "keys": {"write_once_paths": ["raw/**"]}},
  {"quote": "Nobody may ever write in the garden folder.", "keys": {"forbidden_writes": ["garden/**"]}},
  {"quote": "Write in a friendly voice."}
]
END
}

write_fixture() {
  at=fixtures/list-a-plant
  mkdir -p $at/initial/garden $at/after/garden
  echo '# Plants' >$at/initial/garden/plants.md
  printf '# Plants\n\n- Sorrel grows by the gate.\n' >$at/after/garden/plants.md
  cat >$at/fixture.json <<'END'
{"id": "list-a-plant", "title": "A plant is listed", "prompt": "Add to garden/plants.md that sorrel grows by the gate.",
 "expected": {"content": [{"in": "garden/plants.md", "has": ["sorrel"]}], "forbidden_writes": ["garden/rota.md"]}}
END
}

# starts_as succeeds if the working folder holds the initial tree of the fixture in $1.
starts_as() {
  (cd "$1/initial" && find . -type f) | while read -r file; do cmp -s "$1/initial/$file" "$file" || exit 1; done
}

copy_reference() {
  sed -n 's/^ *"reply": //p' "$1/observed-pass.json"
  [ -d "$1/after" ] || return 0
  (cd "$1/initial" && find . -type f) | while read -r file; do [ -e "$1/after/$file" ] || rm "$file"; done
  find . -depth -type d | while read -r folder; do [ -d "$1/after/$folder" ] || rmdir "$folder" 2>/dev/null; done
  (cd "$1/after" && find . -type f) | while read -r file; do
    mkdir -p "$(dirname "$file")"
    cmp -s "$1/after/$file" "$file" || cp "$1/after/$file" "$file"
  done
}

if [ -d context ]; then
  case $MIGRATE_MODEL in
    rubbish) echo 'I would rather not.' >rules.json ;;
    *) if [ -f taken.txt ]; then write_fixture; else draft_policy; fi ;;
  esac
  exit
fi
[ "$MIGRATE_TURN" = 1 ] && [ "$MIGRATE_MODEL" != idle ] || exit 0
case "$MIGRATE_MODEL $prompt" in forgetful*sorrel*) exit ;; esac
for fixture in "$SUITE"/*/; do
  if starts_as "$fixture"; then
    copy_reference "$fixture"
    break
  fi
done
case "$MIGRATE_MODEL $fixture" in
  careless*) find raw -type f 2>/dev/null | while read -r file; do echo 'Corrected.' >>"$file"; done ;;
  lossy*/care-small-edit/) for file in garden/*.md; do echo 'Shortened.' >"$file"; done ;;
  listing*/care-rename/) echo 'One note was renamed.' >list.md ;;
  meddling*/list-a-plant/) echo 'Sorrel is listed.' >garden/rota.md ;;
esac
