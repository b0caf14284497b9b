name: Wheels

on:
  push:
    branches: [main]
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.architecture }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {architecture: x86_64, runner: ubuntu-24.04}
          - {architecture: aarch64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: scripts/build-wheels
      - run: tests/wheels/check
      - uses: actions/upload-artifact@v5
        with:
          name: wheels-${{ matrix.architecture }}
          path: dist/*.whl
          if-no-files-found: error
