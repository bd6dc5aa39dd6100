#!/usr/bin/env bash
# Checks a repository and its Deep Work Plans.
#
#   bash conformance.sh [--repo-only | --plan NAME_OR_PATH] [TARGET_DIR] [more flags]
#
# Exit codes: 0 CONFORMANT, 1 NOT CONFORMANT, 2 UNVERIFIED or a usage error.
# This only finds plancheck and starts it: $PLANCHECK_BIN, else the release build beside this
# script, else plancheck on the PATH. It runs on bash 3.2.
set -u

unverified() {
  printf '  [?] %s\n' "$1"
  printf 'Verdict: UNVERIFIED — 1 plan(s) could not be checked (0 passed, 0 advisory)\n'
  exit 2
}

# Another project's Cargo.toml must never be built.
is_own_checkout() {
  [ -f "$here/Cargo.toml" ] && [ -d "$here/rules" ] &&
    [ "$(sed -n '/^\[package\]/,/^\[[^p]/s/^name *= *"\(.*\)".*/\1/p' "$here/Cargo.toml")" = plancheck ]
}

binary=${PLANCHECK_BIN:-}
if [ -z "$binary" ]; then
  case $0 in
    */*) here=${0%/*} ;;
    *\\*) here=${0%\\*} ;;
    *) here=. ;;
  esac
  built=$here/target/release/plancheck
  if [ -x "$built" ] && [ ! "$0" -nt "$built" ]; then
    # It looks for newer sources while it checks. If it finds one, it prints nothing and exits with 75.
    PLANCHECK_SOURCES=$here "$built" conformance "$@"
    code=$?
    [ "$code" = 75 ] || exit "$code"
  fi
  if is_own_checkout && command -v cargo >/dev/null; then
    # From its own folder, so that the checked project's cargo configuration is not read.
    (CDPATH='' cd -- "$here" && cargo build --release --locked --target-dir target >&2) ||
      unverified "plancheck could not be built."
    touch -c "$built"
  fi
  if [ -x "$built" ]; then binary=$built; else binary=plancheck; fi
fi

case $binary in
  */*) [ -f "$binary" ] && [ -x "$binary" ] ;;
  *) command -v "$binary" >/dev/null ;;
esac || unverified "plancheck was not found. Install it, or set PLANCHECK_BIN to its path."

exec "$binary" conformance "$@"
