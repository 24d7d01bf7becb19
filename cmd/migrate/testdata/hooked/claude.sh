# A script that stands in for Claude Code: it writes a session's log and calls the canary's hook.
# Usage: claude.sh SESSION STEP..., where a step is start, prompt=TEXT, run=COMMAND, stop or end.
# It prints what the hook says. Each step takes a minute by the ledger's clock.
session=$1
shift
folder=${FOLDER:-$WORK/vault}
log=$WORK/logs/$session.jsonl
mkdir -p "$WORK/logs"
touch "$log"

row() {
	printf '{"type":"%s","sessionId":"%s","cwd":"%s","timestamp":"%s","message":{%s}%s}\n' \
		"$1" "$session" "$folder" "$MIGRATE_NOW" "$2" "$3" >>"$log"
}
answer() { row assistant "\"id\":\"m$minutes\",\"model\":\"${MODEL:-new}\",\"content\":[$1]"; }
call() {
	printf '{"hook_event_name":"%s","session_id":"%s","transcript_path":"%s","cwd":"%s","prompt":"%s"}' \
		"$1" "$session" "$log" "$folder" "$2" | migrate canary hook || exit
}
# On a busy machine the worker may outlast the hook, so this waits for it and fetches what it had to say.
fire() {
	call "$@"
	[ -z "$HURRIED" ] || return 0
	migrate canary hook work 2>/dev/null
	[ "$1" = SessionEnd ] || call Notification
}

for step; do
	echo >>"$WORK/clock"
	minutes=$(($(wc -l <"$WORK/clock")))
	MIGRATE_NOW=$(printf '2030-01-07T%02d:%02d:00Z' $((10 + minutes / 60)) $((minutes % 60)))
	export MIGRATE_NOW
	case $step in
	start) fire SessionStart ;;
	prompt=*)
		fire UserPromptSubmit "${step#*=}"
		row user "\"content\":\"${step#*=}\""
		;;
	run=*)
		answer "{\"type\":\"tool_use\",\"id\":\"t$minutes\",\"name\":\"Bash\",\"input\":{\"command\":\"${step#*=}\"}}"
		(cd "$folder" && sh -c "${step#*=}")
		row user "\"content\":[{\"type\":\"tool_result\",\"tool_use_id\":\"t$minutes\",\"content\":\"\"}]" \
			',"toolUseResult":{"stdout":"","stderr":""}'
		;;
	stop)
		answer '{"type":"text","text":"Done."}'
		fire Stop
		;;
	end) fire SessionEnd ;;
	esac
done
