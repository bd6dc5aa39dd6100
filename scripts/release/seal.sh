#!/usr/bin/env bash
# Records which sources a release was built from, and the checksum of each of its files.
#
#   bash scripts/release/seal.sh RELEASE_FOLDER
set -euo pipefail
# shellcheck source=scripts/release/common.sh
source "$(dirname "$0")/common.sh"

cd "$1"
digest_of_sources >SOURCES
"${sha256[@]}" SOURCES plancheck-* >SHA256SUMS
