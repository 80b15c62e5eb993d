#!/usr/bin/env bash
# Builds the last commit from a git URL with the checkout hidden, and uses it as a stranger would:
# from its build folder, from its .deb, and through FetchContent. It needs root, and takes a full build.
set -euo pipefail

if [[ ${1:-} != --hidden ]]; then
  checkout=$(cd "$(dirname "$0")/../.." && pwd)
  "$checkout/deploy/install-missing.sh" git curl xvfb xauth glmark2-es2-x11 vulkan-tools lintian
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  git clone --quiet --bare "$checkout" "$work/framescope.git"
  cp "$0" "$work/trial.sh"
  mkdir "$work/changes"
  unshare --mount "$checkout/tests/e2e/elsewhere.sh" "$work/changes" \
    xvfb-run -a bash "$work/trial.sh" --hidden "$work"
  exit
fi

cd "$2"
unset "${!FRAMESCOPE_@}"
url=file://$PWD/framescope.git

# usage: expect_frames FRAMESCOPE RECORDING COUNT
expect_frames() {
  "$1" show "$2" --json | python3 -c '
import json, sys
frames = [stream["frames"] for stream in json.load(sys.stdin)["streams"]]
assert frames == [int(sys.argv[1])], frames' "$3"
}

# usage: try FRAMESCOPE GAME...
try() (
  framescope=$1
  shift
  data=$(mktemp -d -p .)
  "$framescope" serve --data "$data" --listen 127.0.0.1:0 >"$data.log" &
  trap 'kill $!; wait' EXIT
  until FRAMESCOPE_SERVER=$(grep -om1 'http://[0-9.:]*' "$data.log"); do
    kill -0 $!
    sleep 0.1
  done
  export FRAMESCOPE_SERVER
  "$framescope" doctor
  "$framescope" run --frames 30 -- glmark2-es2 -s 64x64
  expect_frames "$framescope" latest 30
  "$framescope" run --frames 20 -- vkcube
  expect_frames "$framescope" latest 20
  [[ $(curl -sSf --noproxy '*' "$FRAMESCOPE_SERVER/") == *assets/* ]]
  for game in "$@"; do expect_frames "$framescope" "$("$game")" 7; done
)

git clone --quiet "$url" clone
clone/deploy/start.sh --build-only
[[ -z $(git -C clone status --porcelain) ]]
cp -r clone/tests/fixtures/consumer game
cmake -G Ninja -S game -B fetched -DREPOSITORY="$url" -DREVISION="$(git -C clone rev-parse HEAD)"
cmake --build fetched
try clone/build/bin/framescope fetched/game
echo "A build from git, and FetchContent: passed"

clone/deploy/package.sh
lintian --fail-on error,warning clone/build/packages/framescope_*.deb
dpkg --install clone/build/packages/framescope_*.deb
rm -rf clone
cmake -G Ninja -S game -B found
cmake --build found
try /usr/bin/framescope found/game
echo "Its .deb, and find_package: passed"
