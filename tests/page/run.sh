#!/usr/bin/env bash
# Lints the HTML report's script and styles, and tests the report in Chromium. Needs Node.js 20 and Chromium.
#
#   bash tests/page/run.sh PATH_TO_PLANCHECK
set -euo pipefail

PLANCHECK=$(realpath "$1")
CHROMIUM=$(command -v chromium)
export PLANCHECK CHROMIUM
cd "$(dirname "$0")"

npm install --silent --no-package-lock --no-audit --no-fund
page=../../src/output/html
npx biome lint --error-on-warnings --skip=style/noDescendingSpecificity "$page" page.test.js
npx tsc --noEmit --allowJs --checkJs --strict --skipLibCheck --target es2022 --module nodenext "$page/page.js" page.test.js
node --test page.test.js
