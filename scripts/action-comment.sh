#!/usr/bin/env bash
# Keeps one comment on a pull request up to date. Needs curl and jq.
#
#   bash action-comment.sh SUMMARY_FILE
set -euo pipefail

issues=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues
# Each folder that is checked has a comment of its own.
marker="<!-- plancheck $(printf %s "${INPUT_PATH:-.}" | cksum | cut -d' ' -f1) -->"

request() {
  curl --silent --show-error --fail --max-time 30 --header 'Accept: application/vnd.github+json' \
    --header @<(printf 'Authorization: Bearer %s\n' "$INPUT_TOKEN") "$@"
}

# Anyone can post the marker, so only a bot's comment counts.
id=
page=1
while [ -z "$id" ]; do
  comments=$(request "$issues/$PULL_REQUEST/comments?per_page=100&page=$page")
  id=$(jq --arg marker "$marker" \
    'first(.[] | select(.user.type == "Bot" and (.body // "" | startswith($marker))) | .id)' <<<"$comments")
  if [ "$(jq length <<<"$comments")" -lt 100 ]; then break; fi
  page=$((page + 1))
done

if [ -n "$id" ]; then
  target=(--request PATCH "$issues/comments/$id")
elif grep -q '^|' "$1"; then
  target=("$issues/$PULL_REQUEST/comments")
else
  # A pull request that touches no plan gets no comment.
  exit 0
fi
jq --raw-input --slurp --arg marker "$marker" '{body: ($marker + "\n" + .)}' "$1" |
  request --data-binary @- "${target[@]}" >/dev/null
