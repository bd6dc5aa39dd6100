#!/usr/bin/env bash
# The steps of action.yml that get the program.
#
#   find    uses $PLANCHECK_BIN or a release. Its outputs are `path`, `found` and the cache's `key`
#   build   builds the program, and puts it at that path
set -euo pipefail
# shellcheck source=scripts/release/common.sh
source "$(dirname "$0")/release/common.sh"

target=$(this_target)
folder=$RUNNER_TEMP/plancheck
program=$(program_name "$target")

find_program() {
  local code=0
  if [ -z "${PLANCHECK_BIN:-}" ]; then
    bash "$checkout/scripts/release/fetch.sh" "$REPOSITORY_URL" "$folder" || code=$?
  fi
  case $code in
    0) echo "found=true" ;;
    3) echo "found=false" ;;
    *) exit 2 ;;
  esac
  echo "path=${PLANCHECK_BIN:-$folder/$program}"
  # A program that is built on one runner's image may need that image's libraries.
  echo "key=plancheck-$target-${ImageOS:-}-$(digest_of_sources)"
}

build_program() {
  # From its own folder, so that the checked project's cargo configuration is not read.
  cd "$checkout"
  cargo build --release --locked --target-dir target || exit 2
  mkdir -p "$folder"
  cp "target/release/$program" "$folder"
}

case $1 in
  find) find_program >>"$GITHUB_OUTPUT" ;;
  build) build_program ;;
  *) echo "no such step: $1" >&2 && exit 2 ;;
esac
