- id: plancheck
  name: plancheck
  description: Check the plans that a commit touches
  # DWP commits a task before it updates state.json, so at that moment the state is behind.
  entry: plancheck check --staged --force-exclude --ignore desync/state-behind
  language: rust
  files: (^|/)(\.dwp/plans/PLAN_[^/]+/|task_plan\.md$|\.plan-attestation$|\.planning/[^/]+/(\.attestation|\.mode|ledger-[^/]+\.jsonl)$)
  # pre-commit passes no deleted file, so a commit that only deletes would run nothing.
  always_run: true
  require_serial: true

# The same hook for machines without Rust. It runs a release's program.
- id: plancheck-binary
  name: plancheck
  description: Check the plans that a commit touches
  entry: scripts/pre-commit.sh check --staged --force-exclude --ignore desync/state-behind
  language: script
  files: (^|/)(\.dwp/plans/PLAN_[^/]+/|task_plan\.md$|\.plan-attestation$|\.planning/[^/]+/(\.attestation|\.mode|ledger-[^/]+\.jsonl)$)
  always_run: true
  require_serial: true
