#pragma once

#include <filesystem>
#include <string>

namespace surely::testing {

std::string read_file(const std::filesystem::path& path);

/// A shell in an empty folder of its own, with the built program first on its PATH.
class Shell {
 public:
  struct Outcome {
    int status = 0;
    std::string out, err;
  };

  Shell();
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell();

  Outcome run(const std::string& command) const;
  void write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const { return read_file(root_ / "work" / name); }

 private:
  std::filesystem::path root_;
};

}  // namespace surely::testing
