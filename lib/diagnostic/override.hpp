#pragma once

#include <utility>

namespace surely {

/// Sets a variable until the end of the C++ scope.
template <class Type>
class Override {
 public:
  Override(Type& variable, Type value)
      : variable_(variable), old_(std::exchange(variable, std::move(value))) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = std::move(old_); }

 private:
  Type& variable_;
  Type old_;
};

}  // namespace surely
