#!/usr/bin/env bash
# Lints the sample workflow against action.yml, and runs the committed hook under pre-commit.
# Needs actionlint and pre-commit on the PATH.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git init --quiet

# With the action in reach, actionlint checks the sample's inputs too.
mkdir -p .github/workflows action
cp "$checkout/action.yml" action
awk '/^name: Plans$/ { on = 1 } /^```/ { on = 0 } on' "$checkout/docs/ci.md" |
  sed 's|OWNER/plancheck@main|./action|' >.github/workflows/plans.yml
actionlint .github/workflows/plans.yml
echo "ok: the sample workflow passes actionlint"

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
