#!/usr/bin/env bash
# Runs the formatters' checks, the linters and the type checker. tests/run.sh installs them.
set -euo pipefail
cd "$(dirname "$0")/.."

sources() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

echo "ShellCheck"
sources '*.sh' .ci/run | xargs -0 shellcheck
echo "clang-format"
sources '*.c' '*.cpp' '*.h' '*.hpp' | xargs -0 clang-format --dry-run --Werror
echo "flake8 and mypy"
sources '*.py' | xargs -0 flake8
sources '*.py' | xargs -0 mypy --strict --cache-dir=/dev/null --no-error-summary
echo "Prettier, ESLint and tsc"
tests/node_modules/.bin/eslint -c tests/eslint.config.js --max-warnings 0 agent/web dashboard tests &
eslint=$!
sources '*.ts' '*.tsx' '*.js' '*.css' tests/e2e/replay-report |
  xargs -0 tests/node_modules/.bin/prettier --log-level warn --check
npm --prefix dashboard run --silent typecheck
npm --prefix agent/web run --silent typecheck
wait "$eslint"
echo "clang-tidy"
# What the build compiles, but for generated code: mostly files that include all of a target's sources.
units() {
  python3 -c '
import json, os
made = os.path.realpath("build") + "/"
for file in sorted({entry["file"] for entry in json.load(open("build/compile_commands.json"))}):
    if "/Unity/" in file or not os.path.realpath(file).startswith(made):
        print(file, end="\0")'
}
# From version 22 it skips system headers, which takes under half the time.
units | xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 -p build --quiet --extra-arg=-Wno-unknown-warning-option 2>&1 |
  sed -e '/^[0-9]* warnings\? generated\.$/d' -e '/ Processing file /d'
