name: plancheck
description: Check the plans that a pull request changes, and catch records that it rewrites
inputs:
  base:
    description: The revision to compare with. By default, a pull request's base branch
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
  args:
    description: More flags, parted by white space
    default: ""
outputs:
  verdict:
    description: conformant, not_conformant or unverified
    value: ${{ steps.check.outputs.verdict }}
runs:
  using: composite
  steps:
    - id: check
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_NEW_ONLY: ${{ inputs.new-only }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_ARGS: ${{ inputs.args }}
