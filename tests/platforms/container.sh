#!/usr/bin/env bash
# Takes deploy/Containerfile's steps with no container engine: in a minimal Debian 12, which also shows
# that the .deb names all that it needs. Then it serves as docs/install.md's `docker run` would: as the
# image's user, read-only, with no capabilities. It needs root.
#
# usage: container.sh [DEB [MINIMAL_DEBIAN_TO_COPY]]
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)

if [[ ${1:-} != --inside ]]; then
  "$checkout/deploy/install-missing.sh" curl iproute2
  deb=${1:-$("$checkout/deploy/package.sh" | grep '\.deb$')}
  root=$(mktemp -d)
  trap 'rm -rf --one-file-system "$root"' EXIT
  if [[ ${2:-} ]]; then
    cp -a "$2/." "$root"
  else
    "$checkout/deploy/install-missing.sh" debootstrap
    unshare --mount debootstrap --variant=minbase bookworm "$root" >/dev/null
  fi
  chmod 755 "$root"
  cp "$deb" "$root/tmp"
  step=$(sed -n '/^RUN /,/[^\\]$/{s/^RUN //;p}' "$checkout/deploy/Containerfile")
  DEBIAN_FRONTEND=noninteractive chroot "$root" sh -c "$step" >/dev/null
  unshare --mount --net --pid --fork "$0" --inside "$root"
  exit
fi

root=$2
instruction() { sed -n "s/^$1 //p" "$checkout/deploy/Containerfile"; }
mount --bind "$root" "$root"
mount --bind "$root$(instruction VOLUME)" "$root$(instruction VOLUME)"
mount -t tmpfs tmp "$root/tmp"
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
mount -o remount,bind,ro "$root"
ip link set lo up
read -ra entry <<<"$(instruction ENTRYPOINT | tr -d '[]",')"
read -ra command <<<"$(instruction CMD | tr -d '[]",')"
image=(setpriv --no-new-privs env -i PATH=/usr/sbin:/usr/bin "$(instruction ENV)"
  chroot --userspec="$(instruction USER)" "$root" "${entry[@]}")

token=$("${image[@]}" token create me --role admin)
"${image[@]}" "${command[@]}" &
fetch=(curl -sSf --noproxy '*' --insecure --retry 60 --retry-delay 1 --retry-all-errors)
"${fetch[@]}" -o /dev/null https://127.0.0.1:7411/healthz 2>/dev/null
[[ $("${fetch[@]}" https://127.0.0.1:7411/) == *assets/* ]]
"${image[@]}" doctor
cp "$checkout/tests/fixtures/recording-v1.framescope-recording" "$root/tmp/recording"
"${image[@]}" import /tmp/recording
[[ $("${fetch[@]}" -H "Authorization: Bearer $token" https://127.0.0.1:7411/api/v1/recordings) == *'"id"'* ]]
kill $!
wait $!
echo "The container file's steps: passed"
