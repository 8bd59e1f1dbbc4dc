name: nightfix
description: Turn a failed CI run into verified commits, and write the step summary. Pushes nothing.

inputs:
  report:
    description: A file, a folder, or the URL of a GitHub run or issue.
    default: ${{ github.event.workflow_run.html_url }}
  repo:
    description: The project's checkout, with its history.
    default: .
  config:
    description: The settings, if they are not the checkout's nightfix.toml.
    default: ""
  token:
    description: Reads the run's logs and artifacts.
    default: ${{ github.token }}

outputs:
  status:
    description: 0 if nothing is left to do, 1 if failures remain.
    value: ${{ steps.run.outputs.status }}
  branch:
    description: The local branch that holds the fixes.
    value: ${{ steps.run.outputs.branch }}
  folder:
    description: The folder of summaries, patches, pull request texts and briefs.
    value: ${{ steps.run.outputs.folder }}

runs:
  using: composite
  steps:
    - id: run
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh"'
      env:
        NIGHTFIX_REPORT: ${{ inputs.report }}
        NIGHTFIX_REPO: ${{ inputs.repo }}
        NIGHTFIX_CONFIG: ${{ inputs.config }}
        GH_TOKEN: ${{ inputs.token }}
