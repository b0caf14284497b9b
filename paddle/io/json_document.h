// Parsed JSON in which every value knows its line and column, so that a reader
// can place its own errors as well as those of syntax.

#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "framework/tensor/scalar.h"
#include "platform/errors.h"

namespace paddle::io {

inline constexpr size_t kMaxJsonBytes = size_t{1} << 30;

class JsonValue;

class JsonDocument {
 public:
  // `text` must outlive the document. Throws ValueError for bad syntax, a
  // repeated key, an integer beyond 64 bits, or nesting beyond kMaxNesting.
  explicit JsonDocument(std::string_view text);
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;

  JsonValue root() const;

 private:
  friend class JsonValue;
  class Builder;

  struct Null {};
  struct List {};
  struct Object {};
  struct String {
    uint32_t start;  // In strings_.
    uint32_t size;
  };

  // Nodes are in the order of the text, so a list is followed by its items, and
  // an object by its keys and values in turn. A million ops make some twenty
  // million nodes, which is why they are small and own no memory.
  struct Node {
    uint32_t offset;  // In text_.
    uint32_t next;    // The first node that is not inside this one.
    std::variant<Null, List, Object, String, framework::Scalar> value;
  };

  // "line 3, column 14". It scans the text, so it is only for errors.
  std::string Locate(size_t offset) const;

  std::string_view text_;
  std::deque<Node> nodes_;
  std::string strings_;
};

// A view of one value. Asking it for a type that it lacks throws ValueError,
// with its position and `expected`, a phrase such as "a list of ops".
class JsonValue {
 public:
  using Member = std::pair<JsonValue, JsonValue>;

  bool is_list() const { return Is<JsonDocument::List>(); }
  bool is_object() const { return Is<JsonDocument::Object>(); }
  bool is_string() const { return Is<JsonDocument::String>(); }

  // A bool or a number. Only numbers with a point or an exponent are floats.
  std::optional<framework::Scalar> scalar() const;

  bool AsBool() const;
  int64_t AsInt(std::string_view expected) const;
  int AsIndex(std::string_view expected) const;  // From 0 to INT_MAX.
  std::string_view AsString(std::string_view expected = "a string") const;
  std::vector<JsonValue> AsList(std::string_view expected) const;
  std::vector<Member> AsObject(std::string_view expected) const;

  // For an object with a fixed set of keys. RequireObject throws NameError,
  // with the nearest of `keys`, for any other; Get throws if `key` is missing.
  void RequireObject(std::string_view expected,
                     std::initializer_list<std::string_view> keys) const;
  std::optional<JsonValue> Find(std::string_view key) const;
  JsonValue Get(std::string_view key) const;

  std::string position() const { return document_->Locate(node().offset); }

  [[noreturn]] void Refuse(std::string_view expected) const;

  // Returns `action()`, and puts this value's position on any error from it.
  template <typename Action>
  decltype(auto) Blame(const Action& action) const {
    try {
      return action();
    } catch (Error& error) {
      error.AddContext(position());
      throw;
    }
  }

 private:
  friend class JsonDocument;

  JsonValue(const JsonDocument* document, uint32_t index)
      : document_(document), index_(index) {}

  const JsonDocument::Node& node() const { return document_->nodes_[index_]; }
  JsonValue first_child() const { return {document_, index_ + 1}; }
  JsonValue sibling() const { return {document_, node().next}; }
  bool Contains(JsonValue later) const { return later.index_ < node().next; }

  template <typename T>
  bool Is() const {
    return std::holds_alternative<T>(node().value);
  }

  const JsonDocument* document_;
  uint32_t index_;
};

}  // namespace paddle::io
