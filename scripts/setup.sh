# shellcheck shell=bash
# What ./dev needs, installed on first use. Each need_* function is quick when its part is there.

export NIGHTFIX_CACHE=${NIGHTFIX_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/nightfix-dev}
grammars=$NIGHTFIX_CACHE/grammars

fail() {
  echo "dev: $*" >&2
  exit 2
}

need_debian() {
  local package missing=() installed sudo=()
  command -v dpkg-query >/dev/null || return 0
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID)); then
    command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  echo "dev: installing ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_grammar() {
  local language=$1 version=$2 hash=$3 download
  [[ ! -d $grammars/$language ]] || return 0
  command -v npm >/dev/null || need_debian npm ca-certificates
  mkdir -p "$grammars"
  download=$(mktemp -d "$grammars/download.XXXXXX")
  (
    cd "$download" || exit
    npm pack --silent "tree-sitter-$language@$version" >/dev/null
    sha256sum --check --quiet <<<"$hash tree-sitter-$language-$version.tgz"
    tar -xzf ./*.tgz package/src package/LICENSE
    mv package "$grammars/$language"
  )
  rm -r "$download"
}

need_build_tools() {
  need_debian g++ cmake ninja-build pkg-config ccache mold git \
    libarchive-dev libcmark-gfm-dev libcmark-gfm-extensions-dev libcsv-dev libcurl4-openssl-dev \
    libexpat1-dev libexpected-dev libfmt-dev libgmime-3.0-dev libgumbo-dev libicu-dev libre2-dev libsqlite3-dev \
    libsqlitecpp-dev libtomlplusplus-dev libtree-sitter-dev libvectorscan-dev libxxhash-dev nlohmann-json3-dev \
    libgmock-dev libgtest-dev librapidcheck-dev
  need_grammar python 0.23.6 aab5b860d93dbf84b37fed532f7dacc0468ede5387d0c74911d68f964287662a
  need_grammar cpp 0.23.4 615d152f70e7a6bed8f15a93c3c0c264c40dc71c1b6a1445646fff9439e776bc
}

# need_conda NAME PACKAGE...: an environment of conda-forge's packages in $NIGHTFIX_CACHE/NAME.
need_conda() {
  local prefix=$NIGHTFIX_CACHE/$1 conda action=create
  shift
  [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]] || return 0
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    fail "install micromamba, mamba or conda (or, for demo and test, set NIGHTFIX_PYTHON to a Python with PyTorch)"
  [[ ! -d $prefix/conda-meta ]] || action=install
  echo "dev: installing $* into $prefix" >&2
  "$conda" "$action" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null
  echo "$*" >"$prefix/.packages"
}

need_python() {
  python=${NIGHTFIX_PYTHON:-$NIGHTFIX_CACHE/torch/bin/python}
  if [[ -z ${NIGHTFIX_PYTHON:-} ]]; then
    need_conda torch pytorch-cpu=2.14 python=3.13 numpy pyyaml pip setuptools pytest pytest-xdist ruff=0.16 spin pre-commit
  elif ! "$python" -c "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))" \
    torch numpy pip setuptools pytest spin; then
    fail "install torch, numpy, pip, setuptools, pytest, ruff and spin for $python, or unset NIGHTFIX_PYTHON"
  fi
  need_debian clang-format
}

need_slurm() {
  need_debian slurmd slurmctld slurm-client munge iproute2
}

need_sycl() {
  need_conda sycl dpcpp_linux-64=2025.3.2 intel-opencl-rt=2025.3.2
  export NIGHTFIX_SYCL=$NIGHTFIX_CACHE/sycl
}

# What the tests use in place of a user: shells, a man page reader, a browser, an MCP client.
need_clients() {
  local folder=$NIGHTFIX_CACHE/clients
  need_debian zsh fish mandoc chromium fonts-dejavu-core
  export NODE_PATH=$folder/node_modules
  ! cmp -s tests/clients/package-lock.json "$folder/installed" || return 0
  command -v npm >/dev/null || need_debian npm ca-certificates
  install -D -m 644 -t "$folder" tests/clients/package*.json
  npm ci --silent --ignore-scripts --no-audit --no-fund --prefix "$folder"
  cp tests/clients/package-lock.json "$folder/installed"
}

need_linters() {
  need_debian clang-format-14 clang-tidy-14
  need_conda linters python=3.13 ruff=0.16 mypy=1.20 pytest shellcheck actionlint
  PATH=$NIGHTFIX_CACHE/linters/bin:$PATH
}
