#!/usr/bin/env bash
# check_includes.sh [SOURCES]: fails if a folder of src/ includes from one that comes after it.
set -euo pipefail
cd "${1:-$(dirname "$0")/../src}"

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
exit $status
