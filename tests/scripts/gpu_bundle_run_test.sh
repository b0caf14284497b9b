#!/usr/bin/env bash
# The bundle's verdicts, on programs that stand in for the real ones.
set -euo pipefail
bundle=$(mktemp --directory)
trap 'rm -rf "$bundle"' EXIT
cp "$(dirname "$0")/../gpu_bundle/run" "$bundle"
cd "$bundle"

mkdir bin python
echo 0.0 >python/version
printf '#!/bin/sh\necho cuda:0\n' >bin/paddlet
printf '#!/bin/sh\necho "[  PASSED  ] $PASSES tests."\n' >bin/operators_test
chmod +x bin/*
cp "$(command -v xz)" .
tar --create --xz --file=bin.tar.xz bin

# expect STATUS PATTERN STAGE...
expect() {
  local output status=0
  output=$(LOGS=logs ./run "${@:3}") || status=$?
  ((status == $1)) && grep -qE "$2" <<<"$output" || { echo "$output" && exit 1; }
}

PASSES=1 expect 0 '^cudnn +passed .*cuDNN ran' cudnn large
PASSES=0 expect 1 '^cudnn +SKIPPED .*cuDNN did not run' cudnn large
PASSES=1 expect 1 '^python +SKIPPED .*is not Python 0.0' large python
