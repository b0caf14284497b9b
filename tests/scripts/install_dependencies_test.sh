#!/usr/bin/env bash
# Runs scripts/install-dependencies with stand-ins for the system's commands.
set -euo pipefail

script=$(dirname "$0")/../../scripts/install-dependencies
bin=$(mktemp -d)
trap 'rm -rf "$bin"' EXIT

stub() {
  printf '#!/bin/sh\n%s\n' "$2" >"$bin/$1"
  chmod +x "$bin/$1"
}

# Checks the exit status, and the whole output against a glob.
expect() {
  local expected_status=$1 pattern=$2 output status=0
  output=$(PATH=$bin CXX=c++ "$script" "${@:3}" 2>&1) || status=$?
  # shellcheck disable=SC2053
  if [[ $status != "$expected_status" || $output != $pattern ]]; then
    echo "expected $expected_status and '$pattern'; got $status and '$output'"
    exit 1
  fi
}

for tool in awk bash env grep sort uname; do
  ln -s "$(command -v "$tool")" "$bin"
done
stub id 'echo 0'
stub ninja true
stub cmake 'echo cmake version 3.25.1'
stub c++ 'echo 12.2.0'
expect 0 '*not Debian or Ubuntu*libsleef-dev*'

stub apt-get 'echo "[apt-get $*]"'
stub dpkg-query 'case "$*" in *libgmock-dev) exit 1 ;; esac; echo installed'
expect 0 ''
expect 0 '*installing libgmock-dev*--no-install-recommends libgmock-dev]' --tests

stub dpkg-query 'case "$*" in *libopenmpi-dev) exit 1 ;; esac; echo installed'
expect 0 '*installing libopenmpi-dev*'
expect 0 '' --no-mpi

stub dpkg-query 'case "$*" in *libgmock-dev) exit 1 ;; esac; echo installed'
stub id 'echo 1000'
expect 1 '*as root, run: apt-get install libgmock-dev' --tests
stub sudo 'echo "[sudo $*]"'
expect 0 '*sudo env * apt-get install * libgmock-dev]' --tests

stub c++ 'echo 9.4.0'
expect 1 '*c++ is version 9.4.0; Paddlet needs 12 or later*'
stub cmake 'echo cmake version 3.9.6'
expect 1 '*cmake is version 3.9.6; Paddlet needs 3.25 or later*'
