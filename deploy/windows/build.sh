#!/usr/bin/env bash
# Cross-builds Framescope for Windows on Debian 12, into FOLDER/framescope and a zip of it.
# Run deploy/setup.sh first. It needs micromamba, and installs the cross compiler with sudo.
#
#   deploy/windows/build.sh [FOLDER [CMAKE OPTIONS...]]
#
# FOLDER is build/windows by default. The libraries in it are fetched and built only once.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
folder=$(realpath -m "${1:-$root/build/windows}")
prefix=$folder/prefix
conda=$folder/conda/Library
cross=(-G Ninja --log-level=WARNING --toolchain "$here/mingw-w64.cmake" -DWINDOWS_PREFIX="$prefix"
  -DCMAKE_BUILD_TYPE=Release "${@:2}")

# C libraries that MSVC built link from MinGW as they are.
fetch_binaries() {
  micromamba create --quiet --yes --prefix "$folder/conda" --platform win-64 --channel conda-forge \
    openssl=3 libcurl libsqlite zstd zlib
  mkdir -p "$prefix/include" "$prefix/lib"
  cp -r "$conda"/include/{openssl,curl,sqlite3.h,zstd.h,zstd_errors.h,zlib.h,zconf.h} "$prefix/include"
  for names in libssl:ssl libcrypto:crypto libcurl:curl sqlite3:sqlite3 zstd:zstd zdll:z; do
    cp "$conda/lib/${names%:*}.lib" "$prefix/lib/lib${names#*:}.dll.a"
  done
  # These are the same on every system.
  for headers in boost CLI flatbuffers fmt spdlog toml++; do
    ln -sfn "/usr/include/$headers" "$prefix/include/$headers"
  done
}

# From the repositories that this machine's apt uses, with lists of its own, so that it needs no root.
fetch_sources() {
  local apt=$folder/apt
  rm -rf "$apt"
  mkdir -p "$apt/lists/partial"
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Identifier: Packages' | grep ' bookworm main$' |
    sed 's|^deb-src|& [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]|' |
    sort -u >"$apt/sources.list"
  local own=(apt-get -qq -o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$apt/lists" -o Dir::Cache="$apt" -o APT::Sandbox::User="$(id -un)")
  "${own[@]}" update
  for name in libspng libzip qrencode xxhash; do
    (cd "$apt" && "${own[@]}" source --tar-only "$name")
    mkdir -p "$folder/sources/$name"
    tar -xf "$apt/$name"_*.orig.tar.* -C "$folder/sources/$name" --strip-components=1
  done
  rm -rf "$apt"
}

build_libraries() {
  cmake -S "$here/libraries" -B "$folder/libraries" "${cross[@]}" -Wno-dev \
    -DSOURCES="$folder/sources" -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_MESSAGE=NEVER
  cmake --build "$folder/libraries" --parallel "$(nproc)" --target install
}

# Copies the DLLs that a file needs to its folder, but for those that Windows has.
copy_libraries_of() {
  local name found
  for name in $(x86_64-w64-mingw32-objdump -p "$1" | awk '/DLL Name:/ && !/api-ms-/ { print $3 }'); do
    found=$(find "$conda/bin" -maxdepth 1 -iname "$name")
    [[ -n $found && ! -e ${1%/*}/${found##*/} ]] || continue
    cp "$found" "${1%/*}"
    copy_libraries_of "${1%/*}/${found##*/}"
  done
}

copy_licences() {
  local package name
  sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$folder"/conda/conda-meta/*.json |
    while read -r package; do
      [[ ! -d $package/info/licenses ]] || cp -rT "$package/info/licenses" "$1/${package##*/}"
    done
  for name in libspng/LICENSE libzip/LICENSE qrencode/COPYING xxhash/LICENSE; do
    cp "$folder/sources/$name" "$1/${name%/*}.txt"
  done
  for name in libboost1.81-dev libcli11-dev libflatbuffers-dev libfmt-dev libspdlog-dev \
    libtomlplusplus-dev mingw-w64-common gcc-mingw-w64-base; do
    cp "/usr/share/doc/$name/copyright" "$1/${name%-dev}.txt"
  done
}

gather() {
  local out=$folder/framescope file
  rm -rf "$out" "$folder/framescope-windows-x64.zip"
  mkdir -p "$out/bin" "$out/lib"
  cp "$folder"/build/bin/*.{exe,dll} "$out/bin"
  x86_64-w64-mingw32-strip "$out"/bin/*
  find "$folder/build" -name '*framescope.dll.a' -exec cp {} "$out/lib/framescope.lib" \;
  cp -r "$root/agent/include" "$root/LICENSE" "$folder/licences" "$out"
  cp "$root/docs/windows.md" "$out/README.md"
  for file in "$out"/bin/*; do copy_libraries_of "$file"; done
  cmake -E chdir "$folder" cmake -E tar cf framescope-windows-x64.zip --format=zip framescope
  echo "Built $out and $out-windows-x64.zip" >&2
}

if ! command -v micromamba >/dev/null || ! command -v flatc >/dev/null; then
  echo "This needs micromamba, and the packages that deploy/setup.sh installs; see docs/windows.md" >&2
  exit 2
fi
"$root/deploy/install-missing.sh" g++-mingw-w64-x86-64-posix lld llvm xz-utils
if [[ ! -e $folder/fetched ]]; then
  fetch_binaries
  fetch_sources
  mkdir -p "$folder/licences"
  copy_licences "$folder/licences"
  touch "$folder/fetched"
fi
build_libraries
cmake -S "$root" -B "$folder/build" "${cross[@]}"
cmake --build "$folder/build" --parallel "$(nproc)"
gather
