#!/usr/bin/env bash
# Fuzzes one reader, starting from the corpus's files. Needs cargo-fuzz and a nightly toolchain.
#
#   bash scripts/fuzz.sh markdown|json|journal|shell|output|transcript|rule [SECONDS]
set -euo pipefail
cd "$(dirname "$0")/.."

target=$1
case $target in
  markdown) pattern='*.md' ;;
  json) pattern='*.json' ;;
  journal) pattern='*.ndjson' ;;
  shell | output | rule) pattern='*.toml' ;;
  transcript) pattern='*.jsonl' ;;
  *) echo "no such target: $target" >&2 && exit 2 ;;
esac

seeds=fuzz/corpus/$target
if [ ! -d "$seeds" ]; then
  mkdir -p "$seeds"
  case $target in
    rule) from=rules ;;
    # Each runner's file has sample commands and outputs.
    shell | output) from=rules/runners ;;
    *)
      from=$(mktemp -d)
      trap 'rm -rf "$from"' EXIT
      cargo run --quiet -- corpus export "$from"
      ;;
  esac
  find "$from" -type f -name "$pattern" -size -16k | while read -r file; do
    cp "$file" "$seeds/$(cksum <"$file" | tr ' ' -)"
  done
fi

# The crate has no unsafe code, so a sanitizer would only slow the search for panics.
cargo +nightly fuzz run --sanitizer none "$target" -- -max_total_time="${2:-600}" -timeout=10
