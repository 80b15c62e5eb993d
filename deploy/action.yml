# A GitHub action around ci-gate.sh. docs/ci.md explains it.
name: Framescope gate
description: Builds a commit and its merge-base, runs them by turns, and fails if the commit is slower

inputs:
  build:
    description: The shell command that builds a tree, run at the root of each
    required: true
  program:
    description: The program to run, from the root of each tree
    required: true
  arguments:
    description: Its arguments, one a line. No shell reads them
  target-branch:
    description: The branch to compare with
    default: ${{ github.base_ref || github.event.repository.default_branch }}
  server:
    description: The Framescope server's address. With none, an archive on the runner is used
  token:
    description: A token with the ingest and read roles
  fingerprint:
    description: The fingerprint of the server's certificate, if no CA vouches for it
  app:
    description: Labels the runs, and narrows the comparison
  scenario:
    description: Labels the runs, and narrows the comparison
  device:
    description: Labels the runs, and narrows the comparison. Set it if the runner's host name changes
  runs:
    description: Runs a side; 3 by default
  frames:
    description: Frames a run; 300 by default
  rules:
    description: The rules file; by default framescope-rules.toml, if there is one
  allow-inconclusive:
    description: Whether too little evidence passes, with a warning
    default: 'false'

outputs:
  result:
    description: passed, regression, inconclusive or error
    value: ${{ steps.gate.outputs.result }}
  report:
    description: The path of the Markdown report, if there is one
    value: ${{ steps.gate.outputs.report }}

runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      # An input reaches the shell only as a variable, so that a branch's name is never code.
      run: bash "$GITHUB_ACTION_PATH/ci-action.sh"
      env:
        GATE_BUILD: ${{ inputs.build }}
        GATE_PROGRAM: ${{ inputs.program }}
        GATE_ARGUMENTS: ${{ inputs.arguments }}
        GATE_TARGET_BRANCH: ${{ inputs.target-branch }}
        GATE_SERVER: ${{ inputs.server }}
        GATE_TOKEN: ${{ inputs.token }}
        GATE_FINGERPRINT: ${{ inputs.fingerprint }}
        GATE_APP: ${{ inputs.app }}
        GATE_SCENARIO: ${{ inputs.scenario }}
        GATE_DEVICE: ${{ inputs.device }}
        GATE_RUNS: ${{ inputs.runs }}
        GATE_FRAMES: ${{ inputs.frames }}
        GATE_RULES: ${{ inputs.rules }}
        GATE_ALLOW_INCONCLUSIVE: ${{ inputs.allow-inconclusive }}
