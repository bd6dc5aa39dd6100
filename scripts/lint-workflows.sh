#!/usr/bin/env bash
# Checks plancheck's own workflows, the one that `init` writes and the manual's sample. Needs actionlint.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git init --quiet

cp -R "$checkout/.github" .
# With the action in reach, actionlint checks the inputs that are given to it too.
mkdir action
cp "$checkout/action.yml" action
use_local_action() { sed 's|OWNER/plancheck@main|./action|'; }
use_local_action <"$checkout/src/cli/init/workflow.yml" >.github/workflows/init.yml
awk '/^name: Plans$/ { on = 1 } /^```/ { on = 0 } on' "$checkout/docs/ci.md" |
  use_local_action >.github/workflows/sample.yml
actionlint
echo "ok: the workflows pass actionlint"
