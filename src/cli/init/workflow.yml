name: Plans
on: [pull_request, merge_group]
permissions:
  contents: read
jobs:
  plancheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # The branch is compared with its base, commit by commit.
          fetch-depth: 0
      # Replace OWNER with the account where you keep plancheck.
      - uses: OWNER/plancheck@main
        with:
          # Faults that the base has already do not fail a pull request.
          new-only: true
