#include "operators/passes/fusion/grouping.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <climits>
#include <numeric>
#include <queue>

namespace paddle::operators {
namespace {

using framework::Node;
using framework::ValueId;

// Nodes get levels such that an edge between kinds always climbs. Joining only
// within a level then cannot make a cycle: a path that leaves a group never
// comes back down to it.
class Grouper {
 public:
  Grouper(std::span<const Node> nodes, std::span<const int> kinds)
      : nodes_(nodes),
        kinds_(kinds),
        levels_(nodes.size()),
        leaders_(nodes.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
    FindEdges();
  }

  std::vector<std::vector<int>> Group() {
    AssignLevels();
    for (const auto [from, to] : edges_) JoinIfAlike(from, to);
    for (const auto [first, second] : siblings_) JoinIfAlike(first, second);
    CutScatteredGroups();
    return InRunningOrder();
  }

 private:
  struct Edge {
    int from;
    int to;
  };

  // Edges are in the order of their ends.
  void FindEdges() {
    struct Users {
      int writer = -1;
      int last_reader = -1;
    };
    tsl::robin_pg_map<ValueId, Users> users;
    users.reserve(nodes_.size());
    int run_start = 0;  // Of nodes of one kind.
    int last_collective = -1;
    for (int i = 0; i < std::ssize(nodes_); ++i) {
      if (!AreAlike(run_start, i)) run_start = i;
      if (nodes_[i].is_collective) {
        if (last_collective >= 0) edges_.push_back({last_collective, i});
        last_collective = i;
      }
      for (const ValueId id : nodes_[i].inputs.ids) {
        Users& of_value = users[id];
        if (of_value.writer >= 0) edges_.push_back({of_value.writer, i});
        if (of_value.last_reader >= run_start)
          siblings_.push_back({of_value.last_reader, i});
        of_value.last_reader = i;
      }
      for (const ValueId id : nodes_[i].outputs.ids) users[id].writer = i;
    }
  }

  bool AreAlike(int a, int b) const {
    return kinds_[a] == kinds_[b] && kinds_[a] != kUnjoinable;
  }

  // As low as possible; then each node rises to its nearest reader, if it can
  // join that one.
  void AssignLevels() {
    for (const auto [from, to] : edges_) {
      levels_[to] =
          std::max(levels_[to], levels_[from] + (AreAlike(from, to) ? 0 : 1));
    }
    std::vector<int> nearest_alike(nodes_.size(), INT_MAX);
    std::vector<int> nearest_other(nodes_.size(), INT_MAX);
    auto edge = edges_.rbegin();
    for (int i = static_cast<int>(nodes_.size()) - 1; i >= 0; --i) {
      if (nearest_alike[i] < nearest_other[i]) levels_[i] = nearest_alike[i];
      for (; edge != edges_.rend() && edge->to == i; ++edge) {
        int& nearest = (AreAlike(edge->from, i) ? nearest_alike
                                                : nearest_other)[edge->from];
        nearest = std::min(nearest, levels_[i]);
      }
    }
  }

  // A group's leader is its last node.
  int Leader(int node) {
    while (leaders_[node] != node)
      node = leaders_[node] = leaders_[leaders_[node]];
    return node;
  }

  void JoinIfAlike(int a, int b) {
    if (!AreAlike(a, b) || levels_[a] != levels_[b]) return;
    const auto [earlier, later] = std::minmax({Leader(a), Leader(b)});
    leaders_[earlier] = later;
  }

  // What other nodes make for a group, or need from it, is all alive when it
  // runs. So that this stays within a fixed multiple of what the program needs
  // as written, a group reaches over only so many gaps between its members.
  void CutScatteredGroups() {
    constexpr int kMostGaps = 6;
    struct Piece {
      int first = -1;
      int last = -1;
      int gaps = 0;
    };
    std::vector<Piece> pieces(nodes_.size());  // By leader: the one at hand.
    std::vector<int> leaders(nodes_.size());
    for (int i = static_cast<int>(nodes_.size()) - 1; i >= 0; --i) {
      Piece& piece = pieces[Leader(i)];
      if (piece.last < 0 || (piece.first != i + 1 && ++piece.gaps > kMostGaps))
        piece = {.last = i};
      piece.first = i;
      leaders[i] = piece.last;
    }
    leaders_ = std::move(leaders);
  }

  // Of the groups whose inputs are ready, the one that ends first goes next.
  std::vector<std::vector<int>> InRunningOrder() {
    std::vector<std::vector<int>> members(nodes_.size());
    std::vector<std::vector<int>> readers(nodes_.size());
    std::vector<int> awaited(nodes_.size());
    for (int i = 0; i < std::ssize(nodes_); ++i)
      members[Leader(i)].push_back(i);
    for (const auto [from, to] : edges_) {
      if (Leader(from) == Leader(to)) continue;
      readers[Leader(from)].push_back(Leader(to));
      ++awaited[Leader(to)];
    }
    std::priority_queue<int, std::vector<int>, std::greater<>> ready;
    std::vector<std::vector<int>> groups;
    for (int next = 0; next < std::ssize(nodes_); ++next) {
      if (Leader(next) == next && awaited[next] == 0) ready.push(next);
      while (!ready.empty()) {
        const int leader = ready.top();
        ready.pop();
        groups.push_back(std::move(members[leader]));
        for (const int reader : readers[leader]) {
          if (--awaited[reader] == 0 && reader <= next) ready.push(reader);
        }
      }
    }
    return groups;
  }

  std::span<const Node> nodes_;
  std::span<const int> kinds_;
  std::vector<Edge> edges_;
  std::vector<Edge> siblings_;
  std::vector<int> levels_;
  std::vector<int> leaders_;
};

}  // namespace

std::vector<std::vector<int>> GroupNodes(std::span<const Node> nodes,
                                         std::span<const int> kinds) {
  return Grouper(nodes, kinds).Group();
}

}  // namespace paddle::operators
