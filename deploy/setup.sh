#!/usr/bin/env bash
# Installs the Debian 12 packages that are missing, then builds into build/.
# With --tests it also installs and builds what the tests and linters need.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(
  g++ cmake ninja-build pkg-config python3 khronos-api
  libboost1.81-dev libboost-json1.81-dev libcli11-dev libflatbuffers-dev flatbuffers-compiler
  libspdlog-dev libsqlite3-dev libzstd-dev libdw-dev
  libegl-dev libgles-dev libgl-dev libopengl-dev libegl-mesa0 libgl1-mesa-dri
  libglm-dev libspng-dev libxxhash-dev libzip-dev
  libssl-dev libcurl4-openssl-dev libtomlplusplus-dev libqrencode-dev
  libvulkan-dev libspirv-cross-c-shared-dev glslang-tools spirv-cross libxcb1-dev mesa-vulkan-drivers
)
configure=()
if [[ ${1:-} == --tests ]]; then
  packages+=(
    libgtest-dev libgmock-dev librapidcheck-dev libx11-dev libglx-mesa0 locales binutils strace
    xvfb xauth apitrace glmark2-x11 glmark2-es2-x11 mesa-utils mesa-utils-bin neverball
    librenderdoc-dev zip zstd cmark-gfm nginx openssl iproute2 vulkan-tools vulkan-validationlayers
    chromium fonts-dejavu-core clang-format clang-tidy-22 shellcheck flake8 mypy git
    g++-aarch64-linux-gnu qemu-user mksh toybox
    zsh fish man-db file dpkg-dev curl
  )
  configure+=(-DFRAMESCOPE_BUILD_TESTS=ON)
fi
# Node from elsewhere conflicts with Debian's packages, and serves as well.
command -v npm >/dev/null || packages+=(nodejs npm)
deploy/install-missing.sh "${packages[@]}"

[[ -f build/CMakeCache.txt ]] || configure+=(-G Ninja)
cmake -S . -B build --log-level=WARNING "${configure[@]}" >&2
cmake --build build --parallel "$(nproc)" >&2
