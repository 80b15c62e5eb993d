#!/usr/bin/env bash
# The step of action.yml: hands its inputs to ci-gate.sh, and the result to the job.
set -euo pipefail

refuse() {
  echo "::error title=Framescope::$*"
  echo result=error >>"$GITHUB_OUTPUT"
  exit 2
}

# The runner does not enforce "required".
[[ $GATE_BUILD && $GATE_PROGRAM ]] || refuse "The inputs build and program are required."
[[ $GATE_TARGET_BRANCH ]] || refuse "This event names no branch to compare with: give target-branch."
[[ $GATE_ALLOW_INCONCLUSIVE =~ ^(true|false)$ ]] || refuse "allow-inconclusive is true or false."

# An input that is not given leaves the job's own variable as it is.
for variable in FRAMESCOPE_{SERVER,TOKEN,FINGERPRINT,APP,SCENARIO,DEVICE} RUNS FRAMES RULES; do
  input=GATE_${variable#FRAMESCOPE_}
  [[ -z ${!input} ]] || export "$variable=${!input}"
done
mapfile -t arguments < <(printf %s "${GATE_ARGUMENTS//$'\r'/}")
REPORT=$(mktemp -d "$RUNNER_TEMP/framescope-XXXXXX")/report.md
export REPORT

status=0
bash "$(dirname "$0")/ci-gate.sh" "$GATE_TARGET_BRANCH" "$GATE_BUILD" "$GATE_PROGRAM" "${arguments[@]}" ||
  status=$?

results=(passed regression error inconclusive)
echo "result=${results[status]:-error}" >>"$GITHUB_OUTPUT"
if [[ -f $REPORT ]]; then
  echo "report=$REPORT" >>"$GITHUB_OUTPUT"
  cat "$REPORT" >>"$GITHUB_STEP_SUMMARY"
fi
if ((status == 3)) && [[ $GATE_ALLOW_INCONCLUSIVE == true ]]; then
  echo "::warning title=Framescope::Too little evidence to judge this commit. The summary says what is needed."
  exit 0
fi
exit "$status"
