#!/usr/bin/env bash
# Puts this system's program from a release into FOLDER, if the release was built from this checkout's sources.
#
#   bash scripts/release/fetch.sh REPOSITORY_URL FOLDER
#
# $PLANCHECK_RELEASES replaces the repository's releases with another address that has a folder for each tag.
# Exit codes: 0 fetched, 3 there is no such release, anything else a download that cannot be trusted.
set -euo pipefail
# shellcheck source=scripts/release/common.sh
source "$(dirname "$0")/common.sh"

release=${PLANCHECK_RELEASES:-${1%.git}/releases/download}/$(release_tag)
folder=$2
target=$(this_target)
archive=plancheck-$target.tar.gz
program=$(program_name "$target")

mkdir -p "$folder"
work=$(mktemp -d "$folder/download.XXXXXX")
trap 'rm -rf "$work"' EXIT

no_release() {
  echo "plancheck: release $(release_tag) $1." >&2
  exit 3
}

download() {
  curl --fail --silent --location --retry 2 --connect-timeout 20 --output "$work/$1" "$release/$1"
}

download SOURCES || no_release "could not be fetched"
[ "$(cat "$work/SOURCES")" = "$(digest_of_sources)" ] || no_release "was built from other sources"
download "$archive" || no_release "has no program for $target"

if ! download SHA256SUMS || ! grep -qFx "$(digest_of_input <"$work/$archive")  $archive" "$work/SHA256SUMS"; then
  echo "plancheck: $archive does not have the checksum that its release gives, so it is not used." >&2
  exit 1
fi
(cd "$work" && tar -xzf "$archive" "$program")
mv "$work/$program" "$folder/$program"
