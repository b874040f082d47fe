# Sourced by quickstart and check. Installs what is missing, builds hec in build/, and installs the
# package and its command into .venv. Afterwards the working folder is the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

step() { printf '\n== %s\n' "$*"; }

# Installs those of the named Debian packages that are missing.
need_packages() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  step "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}"
}

build() {
  need_packages clang-22 lld-22 libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools libgmp-dev \
    libsodium-dev g++ cmake ninja-build git python3 python3-dev python3-venv ca-certificates

  step "Setting up .venv"
  [[ -x .venv/bin/pip ]] || /usr/bin/python3 -m venv .venv
  .venv/bin/python -m pip install --quiet --disable-pip-version-check -r tools/requirements.txt
  # Only for the FPGA vendors' headers, which it carries.
  .venv/bin/python -m pip install --quiet --disable-pip-version-check --no-deps hls4ml==1.3.0

  step "Building hec"
  # pip builds in build/, where the tests find the same objects. No build type, since the optimised
  # ones define NDEBUG.
  CC=clang-22 CXX=clang++-22 CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) \
    CMAKE_ARGS="-DCMAKE_CXX_FLAGS=-O1 -DCMAKE_C_FLAGS=-O2 -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld-22 \
      -DCMAKE_MODULE_LINKER_FLAGS=-fuse-ld=lld-22" \
    .venv/bin/python -m pip install --verbose --disable-pip-version-check --no-build-isolation \
    --no-deps --config-settings build-dir=build --config-settings cmake.build-type= .
  PATH=$PWD/.venv/bin:$PATH
}
