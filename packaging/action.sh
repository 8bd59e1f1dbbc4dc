#!/usr/bin/env bash
# The one step of action.yml. Fails only if nightfix could not do its work.
set -euo pipefail

if ! command -v nightfix >/dev/null; then
  "$GITHUB_ACTION_PATH/dev" build
  PATH=$GITHUB_ACTION_PATH/build:$PATH
fi
if ! git -C "$NIGHTFIX_REPO" config user.email >/dev/null; then
  export {GIT_AUTHOR_NAME,GIT_COMMITTER_NAME}=nightfix {GIT_AUTHOR_EMAIL,GIT_COMMITTER_EMAIL}=nightfix@localhost
fi

options=("--repo=$NIGHTFIX_REPO" ${NIGHTFIX_CONFIG:+"--config=$NIGHTFIX_CONFIG"})
result=$RUNNER_TEMP/nightfix.json
status=0

# The runner must not take a line of the report for a command to itself.
pause=$(mktemp -u XXXXXXXXXXXXXXXX)
exec 2>&1
echo "::stop-commands::$pause"
trap 'echo "::$pause::"' EXIT

nightfix run "${options[@]}" --json -- "$NIGHTFIX_REPORT" >"$result" || status=$?

python3 - "$result" "$status" <<'PYTHON'
import html, json, os, pathlib, sys

result = json.loads(pathlib.Path(sys.argv[1]).read_bytes())
files = [pathlib.Path(name) for name in result.get("summaries", [])]
with open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as summary:
    if "error" in result:
        print("# nightfix stopped\n\n<pre>" + html.escape(result["error"] + "\n" + result["next_step"]) + "</pre>", file=summary)
    else:
        print(files[0].read_text(encoding="utf-8") if files else result["summary"], file=summary)
with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as outputs:
    print("status=" + sys.argv[2], "branch=" + (result.get("branch") or ""), sep="\n", file=outputs)
    if files:
        print(f"folder={files[0].parent}", file=outputs)
PYTHON

((status < 2)) || exit "$status"
if grep -q '^folder=' "$GITHUB_OUTPUT"; then
  nightfix export "${options[@]}" || (($? == 1))
fi
