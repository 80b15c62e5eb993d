#!/usr/bin/env bash
# Builds the Android presets for 64 and 32-bit ARM with no NDK, and checks what Android's linker and
# loaders would: the exports, the imports from bionic, thread-local storage and the page size.
# Needs: clang-22 lld libc++-19-dev libc6-dev-arm64-cross libc6-dev-armhf-cross libgcc-12-dev-arm64-cross
# libgcc-12-dev-armhf-cross
set -euo pipefail
cd "$(dirname "$0")/../.."
export ANDROID_NDK_HOME=$PWD/tests/platforms/android
work=${FRAMESCOPE_ANDROID_WORK:-$(mktemp -d)}
[[ -n ${FRAMESCOPE_ANDROID_WORK:-} ]] || trap 'rm -rf "$work"' EXIT

# The NDK brings the C++ runtime and the compiler's helpers. The last three come of glibc's headers.
runtime='^(_Z|__cxa_|__gxx_|_Unwind_|__aeabi_|__dynamic_cast|__[a-z]+[dt][fi][23]?$|__errno_location|__getauxval|bcmp)'

fail() {
  echo "$abi: $*" >&2
  exit 1
}
symbols() { readelf --dyn-syms -W "$layer" | awk "\$7 $1 \"UND\" && \$5 == \"GLOBAL\" { sub(/@.*/, \"\", \$8); print \$8 }" | sort -u; }

(($# > 0)) || set -- arm64-v8a armeabi-v7a
for abi in "$@"; do
  cmake --preset "android-$abi" -B "$work/$abi" -DFRAMESCOPE_ANDROID_LAYERS="$work/layers" \
    -DCMAKE_CXX_FLAGS_RELEASE="-O0 -DNDEBUG" --log-level=WARNING >/dev/null
  cmake --build "$work/$abi" --target framescope_android -j "$(nproc)"
  layer=$work/layers/$abi/libVkLayer_framescope.so

  diff <(symbols '!=' | grep -v '^framescope_') - <<END || fail "it exports the wrong names"
AndroidGLESLayer_GetProcAddress
AndroidGLESLayer_Initialize
vkEnumerateDeviceExtensionProperties
vkEnumerateDeviceLayerProperties
vkEnumerateInstanceExtensionProperties
vkEnumerateInstanceLayerProperties
vkGetDeviceProcAddr
vkGetInstanceProcAddr
END
  unknown=$(symbols '==' | grep -Ev "$runtime" | grep -vxFf tests/platforms/android/imports.txt || true)
  unknown+=$(symbols '==' | grep '^_Z.*framescope' || true)
  [[ -z $unknown ]] || fail "check that Android 10 has these, and add them to imports.txt: $unknown"
  if readelf -r -W "$layer" | grep 'TPREL\|TLS_TPOFF' >/dev/null; then fail "it has initial-exec TLS"; fi
  if readelf -l -W "$layer" | grep LOAD | grep -v '0x4000$' >/dev/null; then fail "it is not for 16 KB pages"; fi
  echo "$abi: compiled and linked"
done
