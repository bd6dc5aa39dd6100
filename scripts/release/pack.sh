#!/usr/bin/env bash
# Packs a built program as a release's archive.
#
#   bash scripts/release/pack.sh TARGET BUILD_FOLDER RELEASE_FOLDER
set -euo pipefail
# shellcheck source=scripts/release/common.sh
source "$(dirname "$0")/common.sh"

target=$1
built=$(cd "$2" && pwd)
mkdir -p "$3"
tar -czf - -C "$built" "$(program_name "$target")" -C "$checkout" LICENSE >"$3/plancheck-$target.tar.gz"
