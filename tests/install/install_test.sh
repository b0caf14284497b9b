#!/usr/bin/env bash
# Takes Paddlet as its users do, away from the source tree, and builds and runs
# programs on it.
#
# Usage: install_test.sh prefix|deb|subdirectory BUILD_DIR [CMAKE_OPTION...]
set -euo pipefail

way=$1 build=$2 options=("${@:3}")
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$root"/{tests/install/consumer,examples/plugin,examples/predict.c} "$work"
cp -r "$root/tests/paddle/models/paddle2/classifier" "$work/model"
cd "$work"

expect() {
  local part=$1 printed
  printed=$("${@:2}")
  echo "$printed"
  [[ $printed == *"$part"* ]] || { echo "expected: $part" >&2 && return 1; }
}

build_project() {
  cmake -S "$1" -B "$2" "${options[@]}" "${@:3}" --log-level=WARNING
  cmake --build "$2" --parallel 2
}

check_hosts() {
  local flags=(--model=model --num_threads=7 --paddlet_num_threads=3)
  expect $'7 3\ncannot load the plugin "missing.so": No such file' "$1/with_paddlet" "${flags[@]}"
  expect $'7 3\ncannot load the plugin "missing.so": this copy' "$1/with_paddlet_static" "${flags[@]}"
  expect 'matches in C++11' "$1/for_paddle" model
}

check_pkg_config() {
  local library
  PKG_CONFIG_PATH=$(dirname "$(find "$1" -name paddlet.pc)")
  export PKG_CONFIG_PATH
  for library in paddlet paddlet_static; do
    # shellcheck disable=SC2046
    cc -std=c99 -pedantic -Wall -Werror predict.c -o predict $(pkg-config --cflags --libs $library)
    LD_LIBRARY_PATH=$(pkg-config --variable=libdir paddlet) expect 'float32 8' ./predict model
  done
  sed 's|"paddle_inference_api.h"|"paddle/include/paddle_inference_api.h"|' consumer/for_paddle.cc >nested.cc
  # shellcheck disable=SC2046
  c++ -std=c++14 -include paddle_api.h nested.cc -o nested $(pkg-config --cflags --libs paddlet)
  LD_LIBRARY_PATH=$(pkg-config --variable=libdir paddlet) expect 'matches in C++14' ./nested model
}

check_plugin() {
  build_project plugin plugin/build -DCMAKE_PREFIX_PATH="$1"
  ctest --test-dir plugin/build --output-on-failure --no-tests=error
  expect median "$1/bin/paddlet" bench plugin/program.json x=9 --runs=1 --plugin=plugin/build/cube.so
}

case $way in
  prefix)
    # The move shows that nothing depends on where it was installed.
    cmake --install "$build" --prefix staged >/dev/null
    mv staged prefix
    build_project consumer hosts -DCMAKE_PREFIX_PATH="$work/prefix"
    check_hosts hosts
    check_pkg_config "$work/prefix"
    ;;
  deb)
    cpack --config "$build/CPackConfig.cmake" -B package
    expect libsleef3 dpkg-deb --field package/paddlet_*.deb Depends
    dpkg-deb --extract package/paddlet_*.deb unpacked
    check_plugin "$work/unpacked/usr"
    check_pkg_config "$work/unpacked/usr"
    ;;
  subdirectory)
    # Beside the build, and with its options, so that ccache has the objects.
    trap 'rm -rf "$work" "$build-parent"' EXIT
    build_project consumer "$build-parent" -DPADDLET_SOURCE="$root" -DCMAKE_BUILD_TYPE=Release
    check_hosts "$build-parent"
    ;;
esac
