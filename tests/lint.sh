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
echo "Prettier"
sources '*.ts' '*.tsx' '*.js' '*.css' | xargs -0 tests/node_modules/.bin/prettier --log-level warn --check
echo "ESLint"
tests/node_modules/.bin/eslint -c tests/eslint.config.js --max-warnings 0 dashboard tests
echo "tsc"
npm --prefix dashboard run --silent typecheck
echo "clang-tidy"
# From version 22 it skips system headers, which takes under half the time.
sources '*.c' '*.cpp' | xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 -p build --quiet 2>&1 |
  sed -e '/^[0-9]* warnings\? generated\.$/d' -e '/ Processing file /d'
