#!/usr/bin/env bash
# A scripted adb for the stand-in phone in $PHONE, whose serial is in $PHONE/serial.
set -eu

if [[ $1 == devices ]]; then
  echo "List of devices attached"
  cat "$PHONE/devices"
  echo
  exit
fi
if [[ $1 != -s || $2 != "$(<"$PHONE/serial")" || -e $PHONE/unplugged ]]; then
  echo "error: device '$2' not found" >&2
  exit 1
fi
shift 2
on_phone() { printf %s "${1//\/data\/local\/tmp/$PHONE/data/local/tmp}"; }

case "$1 $2" in
"shell "*)
  # adb joins its words with spaces, and the phone's shell splits them again.
  cd "$PHONE"
  PATH=$PHONE/system/bin exec sh -c "$(on_phone "${*:2}")"
  ;;
"push "*)
  cp "$2" "$(on_phone "$3")"
  echo "$2: 1 file pushed."
  ;;
"reverse --list")
  for file in "$PHONE"/reversed/*; do
    if [[ -e $file ]]; then echo "UsbFfs ${file##*/} $(<"$file")"; fi
  done
  echo
  ;;
"reverse --remove") rm "$PHONE/reversed/$3" ;;
"reverse "*) printf %s "$3" >"$PHONE/reversed/$2" ;;
*)
  echo "adb: unknown command $1" >&2
  exit 1
  ;;
esac
