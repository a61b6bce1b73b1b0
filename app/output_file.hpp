#pragma once

#include <string>
#include <string_view>

namespace surely::app {

/// A file that is written whole or not at all.
class OutputFile {
 public:
  /// Throws UsageError if the file could not be written, so that no work is done in vain.
  explicit OutputFile(std::string path);

  /// Writes a draft beside the file and renames it. Throws UsageError.
  void write(std::string_view contents) const;

 private:
  [[noreturn]] void refuse(int error) const;

  std::string path_;
  /// Where the path leads, and its draft. A device or a pipe has no draft, and is written in place.
  std::string target_, draft_;
};

}  // namespace surely::app
