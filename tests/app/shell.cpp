#include "app/shell.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace surely::testing {

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

Shell::Shell() {
  std::string name = std::filesystem::temp_directory_path() / "surely-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  root_ = name;
  std::filesystem::create_directory(root_ / "work");
}

Shell::~Shell() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

Shell::Outcome Shell::run(const std::string& command) const {
  const std::string script =
      fmt::format("cd '{}/work' && PATH='{}':$PATH && ({}\n) </dev/null >../out 2>../err", root_.string(),
                  SURELY_PROGRAM_DIR, command);
  const int status = std::system(script.c_str());
  return {WEXITSTATUS(status), read_file(root_ / "out"), read_file(root_ / "err")};
}

void Shell::write(const std::string& name, const std::string& text) const {
  const std::filesystem::path path = root_ / "work" / name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path) << text;
}

}  // namespace surely::testing
