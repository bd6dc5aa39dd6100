#!/usr/bin/env bash
# Runs plancheck for pre-commit without Rust: $PLANCHECK_BIN, else the release of this checkout, which
# is fetched once, else plancheck on the PATH.
set -euo pipefail
# shellcheck source=scripts/release/common.sh
source "$(dirname "$0")/release/common.sh"

if [ -n "${PLANCHECK_BIN:-}" ]; then
  exec "$PLANCHECK_BIN" "$@"
fi

folder=$checkout/target/fetched
program=$folder/$(program_name "$(this_target)")
if [ ! -x "$program" ]; then
  # The file is named, since git's variables in a hook point at the repository that is being committed to.
  repository=$(git config --file "$checkout/.git/config" remote.origin.url || true)
  case $repository in
    git@*) repository=https://$(echo "${repository#git@}" | tr : /) ;;
  esac
  code=0
  bash "$checkout/scripts/release/fetch.sh" "$repository" "$folder" || code=$?
  case $code in
    0) ;;
    3) program=plancheck ;;
    *) exit 2 ;;
  esac
fi

if ! command -v "$program" >/dev/null; then
  echo "UNVERIFIED: plancheck was not found. Set the hook's rev to a release's tag, or install plancheck." >&2
  exit 2
fi
exec "$program" "$@"
