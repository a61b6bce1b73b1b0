#include "output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "usage_error.hpp"

namespace surely::app {

OutputFile::OutputFile(std::string path) : path_(std::move(path)), target_(path_) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (fs::is_directory(status)) refuse(EISDIR);
  if (fs::exists(status) && access(path_.c_str(), W_OK) != 0) refuse(errno);
  if (fs::is_other(status)) return;

  const fs::path target = fs::weakly_canonical(path_, error);
  if (error) refuse(error.value());
  target_ = target;
  draft_ = target.parent_path() / fmt::format(".surely-{}.draft", getpid());
  std::FILE* trial = std::fopen(draft_.c_str(), "wx");
  if (trial == nullptr) refuse(errno);
  std::fclose(trial);
  std::remove(draft_.c_str());
}

void OutputFile::write(std::string_view contents) const {
  const bool in_place = draft_.empty();
  std::FILE* file = in_place ? std::fopen(target_.c_str(), "w") : std::fopen(draft_.c_str(), "wx");
  if (file == nullptr) refuse(errno);
  const bool is_whole = std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
  if (std::fclose(file) == 0 && is_whole && (in_place || std::rename(draft_.c_str(), target_.c_str()) == 0))
    return;
  const int error = errno;
  if (!in_place) std::remove(draft_.c_str());
  refuse(error);
}

void OutputFile::refuse(int error) const {
  throw UsageError(fmt::format("cannot write '{}': {}", path_, std::strerror(error)));
}

}  // namespace surely::app
