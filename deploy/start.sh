#!/usr/bin/env bash
# Installs what is missing, builds, and runs the demo with the dashboard.
# --build-only stops after the build. Any other arguments go to `framescope demo`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/deploy/setup.sh"
[[ ${1:-} == --build-only ]] || exec "$root/build/bin/framescope" demo "$@"
