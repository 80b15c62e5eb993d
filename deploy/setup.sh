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
  )
  configure+=(-DFRAMESCOPE_BUILD_TESTS=ON)
fi
# Node from elsewhere conflicts with Debian's packages, and serves as well.
command -v npm >/dev/null || packages+=(nodejs npm)

if command -v apt-get >/dev/null; then
  missing=()
  for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  if ((${#missing[@]} > 0)); then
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
  fi
else
  echo "There is no apt-get here. The build needs what Debian 12 calls: ${packages[*]}" >&2
fi

[[ -f build/CMakeCache.txt ]] || configure+=(-G Ninja)
cmake -S . -B build --log-level=WARNING "${configure[@]}" >&2
cmake --build build --parallel "$(nproc)" >&2
