#!/usr/bin/env bash
# Installs the committed plancheck by each route, and has each binary do the main job outside the
# checkout, through a lone copy of conformance.sh. Needs python3 with venv.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# One folder for all the builds, so that they share what they can.
export CARGO_TARGET_DIR=$checkout/target/install

mkdir "$work/project"
cp -R "$checkout/examples/.dwp" "$checkout/conformance.sh" "$work/project"
cp -R "$work/project" "$work/broken"
rm "$work/broken/.dwp/plans/PLAN_add_export/PROMPTS.md"

# Cargo can take an earlier build of plancheck in that folder for this one.
forget_build() { cargo clean --quiet --release --package plancheck --manifest-path "$checkout/Cargo.toml"; }

try() {
  local code=0
  (cd "$work/project" && PATH=$2:/usr/bin:/bin PLANCHECK_BIN='' bash conformance.sh --plan PLAN_add_export >/dev/null)
  (cd "$work/broken" && PATH=$2:/usr/bin:/bin PLANCHECK_BIN='' bash conformance.sh --plan PLAN_add_export >/dev/null) || code=$?
  [ "$code" = 1 ]
  echo "ok: $1"
}

git clone --quiet "$checkout" "$work/clone"
forget_build
cargo install --quiet --git "file://$work/clone" --root "$work/git" plancheck
try "cargo install from a git URL" "$work/git/bin"

cd "$work/clone"
cargo package --quiet --no-verify
tar -xzf "$CARGO_TARGET_DIR"/package/plancheck-*.crate -C "$work"
forget_build
cargo install --quiet --path "$work"/plancheck-* --root "$work/crate"
try "cargo install from the packaged crate" "$work/crate/bin"

python3 -m venv "$work/builder"
"$work/builder/bin/pip" install --quiet maturin
forget_build
"$work/builder/bin/maturin" build --quiet --release --out "$work/wheels"
python3 -m venv "$work/clean"
"$work/clean/bin/pip" install --quiet --no-index "$work"/wheels/*.whl
try "pip install of the wheel" "$work/clean/bin"

"$work/builder/bin/maturin" sdist --out "$work/sources"
python3 -m venv "$work/from-source"
forget_build
"$work/from-source/bin/pip" install --quiet --no-cache-dir "$work"/sources/*.tar.gz
try "pip install of the source package" "$work/from-source/bin"

# shellcheck source=scripts/release/common.sh
source scripts/release/common.sh
release=$work/releases/$(release_tag)
bash scripts/release/pack.sh "$(this_target)" "$work/clean/bin" "$release"
bash scripts/release/seal.sh "$release"
PLANCHECK_RELEASES=file://$work/releases bash scripts/release/fetch.sh unused "$work/fetched"
try "a release's archive" "$work/fetched"
