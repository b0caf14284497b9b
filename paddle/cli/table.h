#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace paddle::cli {

using Table = std::vector<std::vector<std::string>>;

// Prints the rows in aligned columns.
void PrintTable(const Table& table, std::ostream& out,
                std::string_view indent = "");

// Prints the table indented under its title, or nothing if it is empty.
void PrintSection(std::string_view title, const Table& table,
                  std::ostream& out);

}  // namespace paddle::cli
