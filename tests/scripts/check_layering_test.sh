#!/usr/bin/env bash
# Runs scripts/check-layering on a sound tree, and on that tree with one fault.
set -euo pipefail

check=$(dirname "$0")/../../scripts/check-layering
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT

make_sound_tree() {
  mkdir -p "$tree"/{platform,framework,operators,paddle}
  echo '#include <vector>' >"$tree/platform/a.h"
  echo '#include "platform/a.h"  // As "eye" does.' >"$tree/framework/a.h"
  printf 'OpDef("eye", doc);\nUnaryOp(\n    "abs", doc);\n' >"$tree/operators/a.h"
  echo '#include "operators/a.h"' >"$tree/paddle/a.h"
}

expect_refused() {
  local layer=$1 content=$2 expected=$3 report
  make_sound_tree
  echo "$content" >"$tree/$layer/a.h"
  if report=$("$check" "$tree" 2>&1) || [[ $report != *"$expected"* ]]; then
    echo "with '$content' in $layer/, expected '$expected'; got '$report'"
    exit 1
  fi
}

make_sound_tree
"$check" "$tree"

expect_refused platform '#include "framework/a.h"' 'platform/a.h:1'
expect_refused platform '#include "../paddle/a.h"' 'platform/a.h:1'
expect_refused framework '#include <operators/a.h>' 'framework/a.h:1'
expect_refused operators '#include "paddle/a.h"' 'operators/a.h:1'
expect_refused paddle '#include "tests/a.h"' 'paddle/a.h:1'
expect_refused framework 'if (type == "eye") {' 'names an op'
expect_refused framework 'Get("abs");' 'names an op'
expect_refused operators '' 'found no op'
