#!/usr/bin/env bash
# Fails if a folder of src/ includes from one that comes after it, or if two types share a name.
set -euo pipefail
cd "$(dirname "$0")/../src"

order=(util report github checkout source build runner diagnose fix verify workflow present commands mcp cli)

status=0
for folder in *; do
  if [[ " ${order[*]} " != *" $folder "* ]]; then
    echo "$folder: give it a place in the order in $0" >&2
    status=1
  fi
done
allowed=""
for folder in "${order[@]}"; do
  allowed+=${allowed:+|}$folder
  if grep -rsnP "^\s*#\s*include\s+\"(?!($allowed)/[^.])" "$folder" >&2; then
    echo "$folder/ may include only from ${allowed//|/, }" >&2
    status=1
  fi
done
# All folders share one namespace, and the linker would mix up two types of one name without a word.
if grep -rhoP --include='*.hpp' '^(class|struct|enum class) \K\w+(?= [{:f])' . | sort | uniq -d | grep . >&2; then
  echo "Each of those types is defined in two headers. Rename one." >&2
  status=1
fi
exit $status
