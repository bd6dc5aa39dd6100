- id: plancheck
  name: plancheck
  description: Check the plans that a commit touches
  # DWP commits a task before it updates state.json, so at that moment the state is behind.
  entry: plancheck check --force-exclude --ignore desync/state-behind
  language: rust
  files: (^|/)(\.dwp/plans/PLAN_[^/]+/|task_plan\.md$|\.plan-attestation$|\.planning/[^/]+/(\.attestation|\.mode|ledger-[^/]+\.jsonl)$)
  require_serial: true
