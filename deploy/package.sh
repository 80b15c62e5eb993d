#!/usr/bin/env bash
# Installs what is missing, builds, and writes the .deb and the tarball into build/packages.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-missing.sh dpkg-dev file
deploy/setup.sh
cpack --config build/CPackConfig.cmake >&2
rm -r build/packages/_CPack_Packages
ls "$PWD"/build/packages/*
