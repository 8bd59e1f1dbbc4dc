#!/usr/bin/env bash
# bundle.sh BUILD DIST: packs BUILD/nightfix_portable with its libraries and their licences into a tarball in DIST.
set -euo pipefail
build=$1 dist=$2

program=$build/nightfix_portable
name=$("$program" --version | tr ' ' -)-linux-$(uname -m)
stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT
root=$stage/$name
licences=$root/share/doc/nightfix/licences

cmake --install "$build" --prefix "$root" --component documents >/dev/null
install -D "$program" "$root/bin/nightfix"

# glibc and GCC's run-time libraries are the system's own.
mapfile -t libraries < <(env -u LD_LIBRARY_PATH ldd "$program" | awk '/=>/ { print $3 }' |
  grep -vE '/lib(c|m|resolv|stdc\+\+|gcc_s)\.so')
install -D -m 644 -t "$root/lib/nightfix" "${libraries[@]}"

patterns=('*/libarchive.a' '*/libexpat.a')
for library in "${libraries[@]}"; do
  patterns+=("*/$(basename "$(realpath "$library")")")
done
mapfile -t packages < <(dpkg-query --search "${patterns[@]}" | cut -d: -f1 | sort -u)
for package in "${packages[@]}"; do
  cp "/usr/share/doc/$package/copyright" "$licences/$package"
done
cp -rL /usr/share/common-licenses "$licences"
{
  echo "The libraries are unchanged builds of these source packages. Get one with: apt-get source NAME=VERSION"
  dpkg-query --show -f '${source:Package}=${source:Version}\n' "${packages[@]}" | sort -u
} >"$licences/SOURCES"

newest() {
  objdump -p "$root/bin/nightfix" "$root"/lib/nightfix/* | grep -oP " \K$1_[0-9.]+$" | sort -V | tail -n 1
}
needs="Needs git, and a system with $(newest GLIBC) and $(newest GLIBCXX)."
echo "Run bin/nightfix from anywhere, or through a link. $needs" >"$root/README"

mkdir -p "$dist"
rm -f "$dist"/nightfix-*.tar.gz
tar --create --gzip --sort=name --owner=0 --group=0 --file "$dist/$name.tar.gz" -C "$stage" "$name"
echo "$dist/$name.tar.gz ($(du -m --apparent-size "$dist/$name.tar.gz" | cut -f1) MiB). $needs"
