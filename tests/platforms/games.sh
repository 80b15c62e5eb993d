#!/usr/bin/env bash
# Records and captures Neverball, SuperTuxKart, a Godot 3 scene and a LÖVE script.
# Run tests/run.sh first. It installs the games, about 1 GB, with sudo.
set -euo pipefail
cd "$(dirname "$0")/../.."

deploy/install-missing.sh godot3 love supertuxkart
cd tests
npx vitest run --config platforms/vitest.config.ts platforms/games "$@"
