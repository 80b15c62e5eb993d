#!/bin/bash
# The stand-in phone's own commands, told apart by the name of the link that they are started by.
#
# $PHONE has a file for each of its settings/, properties/, reversed/ sockets and log/ tags. An app
# is a folder in data/data/, with apps/PACKAGE.abi, and apps/PACKAGE.debuggable if it is.
set -eu
PATH=/usr/bin:/bin

refuse() {
  echo "$1" >&2
  exit "${2:-1}"
}
show() { if [[ -e $1 ]]; then cat "$1"; else printf %s "$2"; fi && echo; }
running() { [[ -e $PHONE/apps/$1.pid ]]; }

start_app() {
  local package=${1%%/*}
  echo "Starting: Intent { cmp=$1 }"
  if [[ $1 != "$package/.Main" ]]; then
    echo "Error type 3"
    echo "Error: Activity class {$1} does not exist."
    return
  fi
  if running "$package"; then return; fi
  (
    (exec -a "$package" "$PHONE_APP" "$package" "${@:2}") &
    echo $! >"$PHONE/apps/$package.pid"
    wait $! || true
    rm -f "$PHONE/apps/$package.pid"
  ) >>"$PHONE/log/streams" 2>&1 </dev/null &
}

stop_app() {
  if running "$1"; then kill -KILL "$(<"$PHONE/apps/$1.pid")" || true; fi
  while running "$1"; do sleep 0.01; done
}

case "${0##*/} ${1:-}" in
"getprop "*) show "$PHONE/properties/$1" "" ;;
"setprop "*)
  if (($(printf %s "$2" | wc -c) > 91)); then refuse "Value '$2' is too long, max 91"; fi
  if ! printf %s "$2" | iconv -f UTF-8 -t UTF-8 >/dev/null; then refuse "Value '$2' is not UTF-8"; fi
  printf %s "$2" >"$PHONE/properties/$1"
  # An empty property reads as an absent one.
  if [[ -z $2 ]]; then rm "$PHONE/properties/$1"; fi
  ;;
"settings get") show "$PHONE/settings/$3" null ;;
"settings put" | "settings delete")
  if [[ -e $PHONE/locked ]]; then refuse "java.lang.SecurityException: Permission denial: writing to settings" 255; fi
  if [[ $1 == put ]]; then printf %s "$4" >"$PHONE/settings/$3"; else rm -f "$PHONE/settings/$3"; fi
  ;;
"pm path") [[ -d $PHONE/data/data/$2 ]] && echo "package:/data/app/$2/base.apk" ;;
"run-as "*)
  [[ -d $PHONE/data/data/$1 ]] || refuse "run-as: unknown package: $1"
  [[ -e $PHONE/apps/$1.debuggable ]] || refuse "run-as: package not debuggable: $1"
  cd "$PHONE/data/data/$1"
  PATH=$PHONE/system/bin exec "${@:2}"
  ;;
"dumpsys battery") show "$PHONE/battery" "Can't find service: battery" ;;
"dumpsys package") printf 'Packages:\n    primaryCpuAbi=%s\n    secondaryCpuAbi=null\n' "$(<"$PHONE/apps/$2.abi")" ;;
"cmd package") printf '1 activities found:\n  Activity #0:\n    priority=0 isDefault=false\n    %s/.Main\n' "${!#}" ;;
"am start") start_app "${@:3}" ;;
"am force-stop") stop_app "$2" ;;
"pidof "*) running "$1" && cat "$PHONE/apps/$1.pid" ;;
"logcat -d")
  echo "--------- beginning of main"
  if [[ $* == *"-b crash" ]]; then show "$PHONE/log/crash" ""; else show "$PHONE/log/framescope" ""; fi
  ;;
*) refuse "${0##*/}: unknown use: $*" ;;
esac
