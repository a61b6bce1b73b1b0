#pragma once

#include "driver/run.hpp"
#include "lower/lower.hpp"

namespace surely::driver {

/// The value that the text gives to a parameter. A word that names nothing is a string, since a shell strips
/// the quotes from `tosses="HHT"`. Throws ModelError.
Value value_of_setting(std::string_view text);

/// What lowering needs of the options. Throws ModelError.
lower::Settings settings_of(const Options& options);

}  // namespace surely::driver
