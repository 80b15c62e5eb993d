#!/usr/bin/env bash
# Runs a command with a new Windows 10 for Wine, which goes when the command ends. It needs a display.
set -euo pipefail

WINEPREFIX=$(mktemp -d)
# Without the overrides, a new prefix offers to download .NET and a browser engine, and the
# debugger gives a program that crashed a status of 0.
export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
# Wine names files in the locale's encoding.
export LC_ALL=C.UTF-8
trap 'wineserver --kill; wineserver --wait; rm -rf "$WINEPREFIX"' EXIT

# Wine's own processes, and its desktop, would otherwise start from a test and keep its pipes open.
{
  wineserver --persistent
  wine wineboot --init
  wine winecfg -v win10
  wine start /min notepad
} &>/dev/null </dev/null
"$@"
