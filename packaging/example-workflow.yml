# Copy this into .github/workflows/. It runs nightfix after each failed night of the workflow named "Nightly".
name: Fix the nightly

on:
  workflow_run:
    workflows: [Nightly]
    types: [completed]

permissions:
  actions: read
  contents: read

jobs:
  fix:
    # Scheduled runs only: a pull request's run would bring a stranger's code.
    if: github.event.workflow_run.conclusion == 'failure' && github.event.workflow_run.event == 'schedule'
    runs-on: self-hosted # where the nightly's tests can run
    steps:
      - uses: actions/checkout@v4
        with:
          path: project
          fetch-depth: 0
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.NIGHTFIX_REPOSITORY }} # OWNER/NAME of your copy of nightfix
          path: nightfix
      - id: nightfix
        uses: ./nightfix
        with:
          repo: project
      - if: steps.nightfix.outputs.folder != ''
        uses: actions/upload-artifact@v4
        with:
          name: nightfix
          path: ${{ steps.nightfix.outputs.folder }}
