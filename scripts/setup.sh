# Sourced by the other scripts. Makes .venv, and builds the package into it.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# need_packages NAME...: installs the Debian packages that are missing, or says which they are.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "Not a Debian system. If a step fails, install the equivalents of: $*" >&2
    return
  fi
  local missing=() name sudo=()
  for name in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq &&
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
      "${missing[@]}" >/dev/null && return
  echo "Please run: apt-get install ${missing[*]}" >&2
  exit 1
}

# install_package EXTRA,EXTRA: an editable install. It recompiles only what has changed.
# After INSTALLED=1 it only activates .venv, so that scripts can run side by side.
install_package() {
  if [[ -n ${INSTALLED-} ]]; then
    source .venv/bin/activate
    return
  fi
  local python=${PYTHON:-python3}
  command -v c++ >/dev/null || need_packages g++
  "$python" -c 'import ensurepip, os, sysconfig
assert os.path.exists(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ||
    need_packages python3-dev python3-venv
  [[ -x .venv/bin/pip ]] || "$python" -m venv .venv
  source .venv/bin/activate
  echo "Building pystructsvm (a few minutes the first time)" >&2
  # The build tools live in .venv, so that build/ stays valid from one run to the next. The extras
  # come first, because those that build from source (rpy2) need pip's isolation.
  pip install -q cmake ninja -r <(python -c 'import sys, tomllib
settings = tomllib.load(open("pyproject.toml", "rb"))
print(*settings["build-system"]["requires"], sep="\n")
for extra in sys.argv[1:]:
    print(*settings["project"]["optional-dependencies"][extra], sep="\n")' ${1//,/ })
  pip install -q --no-build-isolation -C build-dir=build/release -e .
}
