#!/usr/bin/env bash
# Runs both committed hooks under pre-commit, which must be on the PATH.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git init --quiet

plan=.dwp/plans/PLAN_add_export
mkdir -p .dwp/plans
cp -R "$checkout/corpus/compliant/v5-full/plan" "$plan"
# Task 2 is ticked and logged, and the state does not know yet.
sed -i.old 's/\[ \] Task 2/[x] Task 2/; s|1/3|2/3|' "$plan/README.md"
sed -i.old 's/Status: pending/Status: completed/' "$plan"/2.task_*.md
rm "$plan"/*.old
git add --all
export CARGO_TARGET_DIR=$checkout/target/install
# Cargo can take an earlier build of plancheck in that folder for this one.
cargo clean --quiet --release --package plancheck --manifest-path "$checkout/Cargo.toml"
pre-commit try-repo "$checkout" plancheck --ref HEAD
echo "ok: the hook passes a state that is only behind"

cp "$checkout"/corpus/compliant/v5-full/plan/2.task_*.md "$plan"
git add --all
if pre-commit try-repo "$checkout" plancheck --ref HEAD >output; then exit 1; fi
grep --quiet log/status-pending output
echo "ok: the hook fails a ticked task whose log is pending"

# pre-commit passes the variable on, so this form finds a release in a local folder.
# shellcheck source=scripts/release/common.sh
source "$checkout/scripts/release/common.sh"
release=$work/.git/releases/$(release_tag)
bash "$checkout/scripts/release/pack.sh" "$(this_target)" "$CARGO_TARGET_DIR/release" "$release"
bash "$checkout/scripts/release/seal.sh" "$release"
export PLANCHECK_RELEASES=file://$work/.git/releases
if pre-commit try-repo "$checkout" plancheck-binary --ref HEAD >output; then exit 1; fi
grep --quiet log/status-pending output
echo "ok: so does the form that needs no Rust"
