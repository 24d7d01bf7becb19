# A hook that refuses a Glob or Grep outside the folders that are its arguments.
# The CLI's rules on paths do not stop a search that starts above what they cover.
call=$(cat)
field() { printf %s "$call" | sed -n 's/.*"'"$1"'":"\([^"]*\)".*/\1/p'; }
refuse() {
	echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny",
		"permissionDecisionReason": "No such path, or it lies outside the folders that may be searched."}}'
	exit 0
}

place=$(field path)
if [ "$(field tool_name)" = Glob ]; then
	pattern=$(field pattern)
	case $pattern in
	*../* | *.. | '~'* | *\\*) refuse ;;
	/*) place=${pattern%%[*?[{]*} && place=${place%/*}/ ;;
	esac
fi
# The CLI would read these differently from the shell.
case $place in *\\* | '~'* | -* | [[:space:]]* | *[[:space:]]) refuse ;; esac

# The rules do cover a single file.
[ -f "$place" ] && exit 0
CDPATH='' cd -L "${place:-.}" 2>/dev/null || refuse
for open; do
	case $(pwd -P)/ in "$open"/*) exit 0 ;; esac
done
refuse
