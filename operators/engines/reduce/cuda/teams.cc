#include "operators/engines/reduce/cuda/teams.h"

#include <algorithm>
#include <bit>

namespace paddle::operators::reduce {
namespace {

Team FormTeam(const Extent& extent, int pack, Purpose purpose) {
  const bool scans = purpose == Purpose::kScan;
  if (extent.inner == 1) {
    const int64_t packs_each = scans ? 2 : kPacksInFlight;
    const int64_t lanes = CeilDiv(extent.length, pack) / packs_each;
    if (lanes >= kBlockThreads) return {1, kBlockThreads};
    return {1, static_cast<int>(std::bit_floor<uint64_t>(
                   std::clamp<int64_t>(lanes, 1, kWarpThreads)))};
  }
  const int64_t packs = CeilDiv(extent.inner, pack);
  const int64_t width = CeilDiv(packs, CeilDiv(packs, kWarpThreads));
  // A thread scans its columns alone.
  const int64_t lanes =
      scans ? 1
            : std::clamp<int64_t>(extent.length / kPacksInFlight, 1,
                                  kBlockThreads / width);
  return {static_cast<int>(width), static_cast<int>(lanes)};
}

}  // namespace

Team TeamFor(const Pass& pass, int pack, Purpose purpose) {
  return FormTeam({pass.outer, pass.chunk, pass.inner}, pack, purpose);
}

Pass PlanForGpu(const Extent& extent, int pack, Purpose purpose,
                int resident_threads) {
  const Team team = FormTeam(extent, pack, purpose);
  const bool scans = purpose == Purpose::kScan;
  const bool along_rows = extent.inner == 1;
  // The rows that a team reads at once.
  const int64_t step = along_rows ? team.lanes() * pack : team.lanes();
  Grain grain = {.tile = int64_t{team.width()} * pack,
                 .tasks = 1,
                 .shortest_chunk = step * (scans && along_rows ? 4 : 16),
                 .chunk_multiple = along_rows ? pack * kWarpThreads : 1};

  // Cutting costs launches, and a scan's input is then read twice. So it must
  // give a few chunks at least, to a GPU that would be largely idle.
  constexpr int64_t kFewestChunks = 4;
  const int64_t resident_teams = CeilDiv(resident_threads, team.threads());
  const int64_t tasks = extent.outer * CeilDiv(extent.inner, grain.tile);
  const bool is_idle = tasks * (scans ? 4 : 2) < resident_teams;
  if (is_idle && extent.length >= kFewestChunks * grain.shortest_chunk) {
    // Several waves of blocks, so that the last, partial one matters little.
    grain.tasks = 4 * resident_teams;
  }
  return Cut(extent, grain);
}

}  // namespace paddle::operators::reduce
