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
echo "verdict=$verdict" >>"${GITHUB_OUTPUT:-/dev/null}"
exit "$code"
