#!/usr/bin/env bash
# The step of action.yml that runs $PLANCHECK_BIN. The inputs arrive as INPUT_* variables.
set -u

give_up() {
  echo "verdict=unverified" >>"${GITHUB_OUTPUT:-/dev/null}"
  exit 2
}

binary=${PLANCHECK_BIN:-}
if ! command -v "$binary" >/dev/null; then
  echo "::error::UNVERIFIED: plancheck was not found, so no plan was checked."
  give_up
fi

summary=$(mktemp) || give_up
trap 'rm -f "$summary"' EXIT
flags=(--format github --report "markdown=$summary")

base=${INPUT_BASE:-${GITHUB_BASE_REF:+refs/remotes/origin/$GITHUB_BASE_REF}}
base=${base:-${MERGE_QUEUE_BASE:-}}
if [ "${GITHUB_EVENT_NAME:-}" = merge_group ] && [ -z "$base" ]; then
  echo "::error::UNVERIFIED: the base of the merge queue is not known. Give it as the input base."
  give_up
fi
# On this event the usual checkout is of the base, which would be compared with itself.
if [ "${GITHUB_EVENT_NAME:-}" = pull_request_target ] &&
  ! git merge-base --is-ancestor "${PULL_REQUEST_HEAD:-}" HEAD 2>/dev/null; then
  echo "::error::UNVERIFIED: the checkout does not hold the pull request. Run the check on the event pull_request."
  give_up
fi
if [ -n "$base" ]; then
  flags+=("--base=$base")
  if [ "${INPUT_NEW_ONLY:-}" = true ]; then flags+=(--new-only); fi
fi
if [ "${INPUT_STRICT:-}" = true ]; then flags+=(--strict); fi
if [ -n "${INPUT_SARIF:-}" ]; then flags+=(--report "sarif=$INPUT_SARIF"); fi
while IFS= read -r logs; do
  if [ -n "$logs" ]; then flags+=("--run-log=$logs"); fi
done <<<"${INPUT_RUN_LOGS:-}"
more=()
read -r -d '' -a more <<<"${INPUT_ARGS:-}"

"$binary" check "${flags[@]}" ${more[@]+"${more[@]}"} -- "${INPUT_PATH:-.}"
code=$?

case $code in
  0) verdict=conformant ;;
  1) verdict=not_conformant ;;
  *) verdict=unverified ;;
esac
cat "$summary" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
if [ "${INPUT_COMMENT:-}" = true ] && [ -n "${PULL_REQUEST:-}" ]; then
  # After a usage error there is no report, and an older verdict must not stay up.
  if [ ! -s "$summary" ]; then echo "## plancheck: UNVERIFIED" >"$summary"; fi
  bash "$(dirname "$0")/action-comment.sh" "$summary" ||
    echo "::warning::The comment could not be written. It needs the permission pull-requests: write, which a fork lacks."
fi
echo "verdict=$verdict" >>"${GITHUB_OUTPUT:-/dev/null}"
exit "$code"
