#!/usr/bin/env bash
# Installs those of the Debian 12 packages named that are missing, with sudo unless run as root.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
  echo "There is no apt-get here. This needs what Debian 12 calls: $*" >&2
  exit 0
fi

missing=()
for package in "$@"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
    missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

echo "Installing ${missing[*]}" >&2
as_root=()
((EUID == 0)) || as_root=(sudo)
apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
"${apt[@]}" update >&2
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
# The tests start their own nginx, and Debian would leave one listening on port 80.
if [[ " ${missing[*]} " == *" nginx "* && -d /run/systemd/system ]]; then
  "${as_root[@]}" systemctl disable --now nginx >&2
fi
