#!/usr/bin/env bash
# Cross-builds for Windows, and uses the result under Wine, beside the Linux build. It installs the
# Debian packages that are missing, with sudo, and needs micromamba.
#
#   tests/platforms/windows.sh [FOLDER [VITEST OPTIONS...]]
#
# Given the folder that deploy/windows/build.sh gathered, it builds nothing.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

if (($# == 0)); then
  "$root/deploy/setup.sh" --tests
  "$root/deploy/windows/build.sh" "$root/build/windows" -DFRAMESCOPE_PAGES_FROM="$root/build"
  set -- "$root/build/windows/framescope"
fi
WINDOWS_BUILD=$(realpath "$1")
export WINDOWS_BUILD
"$root/deploy/install-missing.sh" wine wine64 g++-mingw-w64-x86-64-posix
cd "$root/tests"
[[ -d node_modules ]] || npm ci --no-audit --no-fund

xvfb-run --auto-servernum platforms/windows/with-wine.sh \
  npx vitest run --config platforms/vitest.config.ts platforms/windows "${@:2}"
