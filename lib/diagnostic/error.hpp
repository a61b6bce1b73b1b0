#pragma once
/// The one error type for a user's mistake. Assertions are for ours.

#include <cstdint>
#include <stdexcept>
#include <string>

namespace surely {

/// A place in a model. Lines and columns count from 1, columns in characters; line 0 is "not known".
struct Span {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t length = 0;

  explicit operator bool() const { return line != 0; }
  bool operator==(const Span&) const = default;
};

/// The message states the problem, then the fix: "there is no name 'totl'; did you mean 'total'?"
class ModelError : public std::runtime_error {
 public:
  explicit ModelError(const std::string& message, Span span = {}) : runtime_error(message), span_(span) {}

  Span span() const { return span_; }
  /// Operations on values throw without a place; whoever ran the operation adds it.
  void locate(Span span) {
    if (!span_) span_ = span;
  }

 private:
  Span span_;
};

/// The model passed one of the stated limits. This may come of size alone, so an engine that meets it on
/// some rare path gives up instead of blaming the model.
class LimitError : public ModelError {
 public:
  using ModelError::ModelError;
};

}  // namespace surely
