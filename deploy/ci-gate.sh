#!/usr/bin/env bash
# Builds a checkout and its merge-base, runs them by turns on this device, and fails if the
# checkout is slower. Copy it into your repository. docs/ci.md explains it.
#
# usage: ci-gate.sh TARGET_BRANCH BUILD_COMMAND PROGRAM [ARGS...]
#
# BUILD_COMMAND and PROGRAM are run at the root of each of the two trees.
# Status: 0 passed, 1 a regression, 2 could not run, 3 too little evidence.
set -euo pipefail

runs=${RUNS:-3}
frames=${FRAMES:-300}
report=$(realpath -m "${REPORT:-framescope-report.md}")

fail() {
  echo "ci-gate: $*" >&2
  exit 2
}

(($# >= 3)) || fail "usage: ci-gate.sh TARGET_BRANCH BUILD_COMMAND PROGRAM [ARGS...]"
[[ $runs =~ ^[1-9][0-9]*$ ]] || fail "RUNS must be a whole number"
framescope=$(command -v "${FRAMESCOPE:-framescope}") || fail "put framescope on the PATH, or in FRAMESCOPE"
framescope=$(realpath "$framescope")
target=$1 build_command=$2
shift 2
rm -f "$report"
head_tree=$(git rev-parse --show-toplevel) || fail "run this in a git checkout"
cd "$head_tree"
git diff --quiet HEAD || fail "commit your changes first"

head=$(git rev-parse HEAD)
base=$(git merge-base HEAD "origin/$target" 2>/dev/null || git merge-base HEAD "$target") ||
  fail "no merge-base with $target; fetch the whole history, as with fetch-depth: 0"
# On the target branch itself, a commit is held against its parent.
[[ $base != "$head" ]] || base=$(git rev-parse --verify --quiet 'HEAD^') || fail "HEAD has no parent"

scratch=$(mktemp -d)
base_tree=$scratch/base
trap 'rm -rf "$scratch"; git worktree prune' EXIT
git worktree add --quiet --detach "$base_tree" "$base" || fail "cannot check out $base"
for tree in "$base_tree" "$head_tree"; do
  (cd "$tree" && bash -c "$build_command") || fail "the build failed in $tree"
done

# The base's name is its own, so that it pools no runs from other jobs on other days.
head_build=${head:0:12}
base_build=${base:0:12}-for-$head_build
for ((run = 1; run <= runs; run++)); do
  (cd "$base_tree" && "$framescope" run --frames "$frames" --build "$base_build" --branch '' --commit '' -- "$@") ||
    fail "the base's run failed"
  "$framescope" run --frames "$frames" --build "$head_build" --commit HEAD -- "$@" ||
    fail "the head's run failed"
done

flags=(--check --markdown "$report")
if [[ -n ${RULES:-} || -f framescope-rules.toml ]]; then flags+=(--rules "${RULES:-framescope-rules.toml}"); fi
if [[ -n ${FRAMESCOPE_APP:-} ]]; then flags+=(--app "$FRAMESCOPE_APP"); fi
if [[ -n ${FRAMESCOPE_SCENARIO:-} ]]; then flags+=(--scenario "$FRAMESCOPE_SCENARIO"); fi
if [[ -n ${FRAMESCOPE_DEVICE:-} ]]; then flags+=(--device "$FRAMESCOPE_DEVICE"); fi
"$framescope" compare "build:$base_build" "build:$head_build" "${flags[@]}"
