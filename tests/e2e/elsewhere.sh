#!/usr/bin/env bash
# Runs a command as on another machine: the checkout is hidden, and what it writes under /etc, /usr
# and /var is gone when it ends. It needs root.
#
# usage: unshare --mount elsewhere.sh EMPTY_FOLDER COMMAND...
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
changes=$1
shift

if [[ $(readlink /proc/self/ns/mnt) == "$(readlink "/proc/$PPID/ns/mnt")" ]]; then
  echo "elsewhere.sh: run it under unshare --mount" >&2
  exit 2
fi
mount -t tmpfs changes "$changes"
for folder in etc usr var; do
  mkdir "$changes/$folder" "$changes/$folder-work"
  mount -t overlay overlay -o "lowerdir=/$folder,upperdir=$changes/$folder,workdir=$changes/$folder-work" "/$folder"
done
# So that a package's scripts find no running systemd to talk to.
if [[ -d /run/systemd/system ]]; then mount -t tmpfs hidden /run/systemd; fi
mount -t tmpfs hidden "$checkout"
cd /
exec "$@"
