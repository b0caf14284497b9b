#!/usr/bin/env bash
# The stripped library, with all that it needs beyond the C and C++ runtimes, fits
# in 20 MB. A build with CUDA is the larger, and is held to the same limit.
#
# Usage: size_test.sh LIBRARY
set -euo pipefail

stripped=$(mktemp)
trap 'rm -f "$stripped"' EXIT
strip -o "$stripped" "$1"
bytes=$(ldd "$1" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so/ { print $3 }' |
  xargs du --dereference --bytes --total "$stripped" | awk 'END { print $1 }')
echo "$bytes bytes"
((bytes <= 20000000))
