#include "paddle/cli/table.h"

#include <algorithm>
#include <ostream>

namespace paddle::cli {

void PrintTable(const Table& table, std::ostream& out,
                std::string_view indent) {
  constexpr size_t kGap = 2;
  // So that one long name does not pad every row.
  constexpr size_t kWidestColumn = 40;
  std::vector<size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      if (row[i].size() > kWidestColumn) continue;
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  for (const auto& row : table) {
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i) {
      line += row[i];
      line.append(widths[i] - std::min(widths[i], row[i].size()) + kGap, ' ');
    }
    line.resize(line.find_last_not_of(' ') + 1);
    out << line << '\n';
  }
}

void PrintSection(std::string_view title, const Table& table,
                  std::ostream& out) {
  if (table.empty()) return;
  out << title << ":\n";
  PrintTable(table, out, "  ");
}

}  // namespace paddle::cli
