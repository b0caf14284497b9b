#!/usr/bin/env bash
# Installs a build to a temporary prefix, and builds and runs consumer/ there.
#
# Usage: install_test.sh CMAKE BUILD_DIR [CONSUMER_CMAKE_OPTION...]
set -euo pipefail

cmake=$1
build=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The move shows that nothing depends on where it was installed.
"$cmake" --install "$build" --prefix "$work/staged"
mv "$work/staged" "$work/prefix"
"$work/prefix/bin/paddlet" ops eye

"$cmake" -S "$(dirname "$0")/consumer" -B "$work/consumer" \
  -DCMAKE_PREFIX_PATH="$work/prefix" "${@:3}"
"$cmake" --build "$work/consumer" --parallel 2
"$work/consumer/with_paddlet"
"$work/consumer/with_paddlet_static"
