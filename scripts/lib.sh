# shellcheck shell=bash
# Set-up shared by the scripts; source it. Its functions write only to standard error, and leave
# standard input alone.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
BUILD=$ROOT/build
SANITIZED=$BUILD/sanitized

BUILD_PACKAGES=(
  g++ gfortran cmake ninja-build
  libarmadillo-dev libopenblas-dev libtbb-dev libboost-dev
  libcli11-dev libfccp-dev libfast-float-dev libfmt-dev nlohmann-json3-dev
  zlib1g-dev libutf8proc-dev libhwy-dev
  fonts-dejavu-core fonts-droid-fallback
)
# gnuplot-nox would displace a gnuplot that has windows.
command -v gnuplot >/dev/null || BUILD_PACKAGES+=(gnuplot-nox)
# gretl-data has NIST's certified regressions.
TEST_PACKAGES=(libgtest-dev libgmock-dev librapidcheck-dev gretl-data python3)
# shellcheck disable=SC2034 # for the scripts that source this
CLANG_PACKAGES=(clang libclang-rt-dev)

say() {
  printf '%s\n' "$*" >&2
}

# install_packages PACKAGE...
# Installs those that are missing. Where it cannot, it lists them and lets the build try its luck.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu. basisfit needs your system's equivalents of: $*"
    return
  fi
  local installed package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  installed=$(dpkg-query --show --showformat='${Package} ${db:Status-Status}\n' "$@" 2>/dev/null) ||
    true
  for package; do
    grep -qxF "$package installed" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! sudo true </dev/null 2>/dev/null; then
      say "Packages are missing. As root, run: apt-get install ${missing[*]}"
      return
    fi
    apt=(sudo "${apt[@]}")
  fi
  say "Installing ${missing[*]}"
  # One unreachable source fails the update, yet the others may have all that is needed.
  "${apt[@]}" update </dev/null >&2 || true
  "${apt[@]}" install --yes --no-install-recommends -o DPkg::Lock::Timeout=120 "${missing[@]}" \
    </dev/null >&2
}

# conda_environment FOLDER PACKAGE...
# Fills the folder anew with conda-forge's newest builds of these packages.
conda_environment() {
  if ! command -v micromamba >/dev/null; then
    say "This needs micromamba, to install from conda-forge: ${*:2}"
    exit 1
  fi
  rm -rf "$1"
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
} </dev/null >&2

# Prints how many compilers may run at once: one per core, and per 1.5 GiB of memory.
parallel_jobs() {
  local bytes limit cores jobs
  cores=$(nproc)
  bytes=$(($(getconf _PHYS_PAGES) * $(getconf PAGESIZE)))
  for limit in /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes; do
    limit=$(cat "$limit" 2>/dev/null) || continue
    if [[ $limit =~ ^[0-9]+$ ]] && ((limit < bytes)); then bytes=$limit; fi
  done
  jobs=$((bytes / (1536 << 20)))
  echo $((jobs < 1 ? 1 : (jobs < cores ? jobs : cores)))
}

# configure FOLDER [CMAKE-OPTION...]
configure() {
  local folder=$1 generator=()
  shift
  if ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$ROOT" "$folder/CMakeCache.txt"; then # new, or moved
    rm -rf "$folder/CMakeCache.txt" "$folder/CMakeFiles"
    if command -v ninja >/dev/null; then generator=(-G Ninja); fi
  fi
  cmake -S "$ROOT" -B "$folder" "${generator[@]}" --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
    ${BASISFIT_WERROR:+-DBASISFIT_WERROR="$BASISFIT_WERROR"} "$@"
} </dev/null >&2

# build FOLDER TARGET [CMAKE-OPTION...]
build() {
  local folder=$1 target=$2
  shift 2
  configure "$folder" "$@"
  cmake --build "$folder" --target "$target" --parallel "$(parallel_jobs)"
} </dev/null >&2

# Runs a command while no other script sets up, so that both ends of a pipe can use scripts/run.
exclusively() {
  if command -v flock >/dev/null; then flock 9; fi
  "$@"
} 9<"$ROOT/scripts/lib.sh"

# Brings build/basisfit up to date, without a word if it is.
build_program() {
  local stamp=$BUILD/program.stamp
  if [[ -x $BUILD/basisfit && -e $stamp && ! /var/lib/dpkg/status -nt $stamp &&
    -z $(find "$ROOT/CMakeLists.txt" "$ROOT/src" -newer "$stamp" -print -quit) ]]; then
    return
  fi
  install_packages "${BUILD_PACKAGES[@]}"
  mkdir -p "$BUILD"
  touch "$stamp.new" # dated before the build, so that an edit during it counts
  build "$BUILD" basisfit
  mv "$stamp.new" "$stamp"
}

build_tests() {
  install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
  build "$BUILD" all -DBASISFIT_TESTS=ON
}

# build_sanitized TARGET
# The sanitized tests and the fuzzers share one build, which also proves that clang++ will do.
build_sanitized() {
  CXX=clang++ build "$SANITIZED" "$1" -DBASISFIT_TESTS=ON -DBASISFIT_SANITIZE=ON -DBASISFIT_FUZZ=ON \
    -DCMAKE_CXX_FLAGS_RELEASE='-O1 -gline-tables-only'
}
