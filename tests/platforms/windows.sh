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
"$root/deploy/install-missing.sh" wine wine64 g++-mingw-w64-x86-64-posix
cd "$root/tests"
[[ -d node_modules ]] || npm ci --no-audit --no-fund

WINEPREFIX=$(mktemp -d)
# Without the overrides, a new prefix offers to download .NET and a browser engine.
export WINDOWS_BUILD WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
# Wine names files in the locale's encoding.
export LC_ALL=C.UTF-8
unset DISPLAY WAYLAND_DISPLAY
trap 'wineserver --kill; wineserver --wait; rm -rf "$WINEPREFIX"' EXIT

# Wine's own processes would otherwise start from a test, and keep its pipes open.
wineserver --persistent &>/dev/null </dev/null
wine wineboot --init &>/dev/null </dev/null
wine winecfg -v win10 &>/dev/null </dev/null
npx vitest run --config platforms/vitest.config.ts platforms/windows "${@:2}"
