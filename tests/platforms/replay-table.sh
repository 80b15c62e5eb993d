#!/usr/bin/env bash
# Prints the table in docs/replay-apis.md. `-t PATTERN` chooses rows, and KEEP_CAPTURES=FOLDER keeps their files.
set -euo pipefail
if [[ -n ${KEEP_CAPTURES:-} ]]; then KEEP_CAPTURES=$(realpath -m "$KEEP_CAPTURES"); fi
cd "$(dirname "$0")/.."
exec node_modules/.bin/vitest run --config platforms/vitest.config.ts --disable-console-intercept platforms/replay "$@"
