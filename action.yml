name: plancheck
description: Check the plans that a pull request changes, and catch records that it rewrites
inputs:
  install-only:
    description: Only put plancheck on the PATH, so that later steps can use `plancheck run`
    default: "false"
  base:
    description: The revision to compare with. By default, a pull request's base branch, or the base of a merge queue
    default: ""
  new-only:
    description: Fail only on findings that the base did not have
    default: "false"
  strict:
    description: Treat warnings as errors
    default: "false"
  path:
    description: Where to look for plans
    default: "."
  sarif:
    description: Also write SARIF to this file
    default: ""
  run-logs:
    description: Logs of `plancheck run`, or folders of them, one to a line
    default: ""
  comment:
    description: Keep one comment on the pull request up to date. The job needs `pull-requests` set to `write`
    default: "false"
  token:
    description: The token for that comment
    default: ${{ github.token }}
  args:
    description: More flags, parted by white space
    default: ""
outputs:
  verdict:
    description: conformant, not_conformant or unverified
    value: ${{ steps.check.outputs.verdict || 'unverified' }}
runs:
  using: composite
  steps:
    - id: program
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action-program.sh" find
      env:
        REPOSITORY_URL: ${{ github.server_url }}/${{ github.action_repository || github.repository }}
    - id: cache
      if: steps.program.outputs.found != 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.program.outputs.path }}
        key: ${{ steps.program.outputs.key }}
    - if: steps.program.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action-program.sh" build
    # Saved before the check, so that a failing plan does not cost the next run a build.
    - if: steps.program.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.program.outputs.path }}
        key: ${{ steps.program.outputs.key }}
    - if: inputs.install-only == 'true'
      shell: bash
      run: dirname "$PLANCHECK_BIN" >>"$GITHUB_PATH"
      env:
        PLANCHECK_BIN: ${{ steps.program.outputs.path }}
    - id: check
      if: inputs.install-only != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        PLANCHECK_BIN: ${{ steps.program.outputs.path }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_NEW_ONLY: ${{ inputs.new-only }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_RUN_LOGS: ${{ inputs.run-logs }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.comment == 'true' && inputs.token || '' }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        MERGE_QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        INPUT_ARGS: ${{ inputs.args }}
