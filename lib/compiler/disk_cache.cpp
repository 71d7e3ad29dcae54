// An entry is a checksum of the rest, the key, the kernel's symbol and its code, with a 0 after all but the last. It is
// written under another name and then renamed, so processes need no lock.
#include "disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string_view>
#include <tuple>
#include <vector>

namespace weft::detail::compiler {
namespace {

constexpr std::string_view suffix = ".weft-kernel";  // The folder may hold other files, which are left alone.

struct close_file {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using open_file = std::unique_ptr<std::FILE, close_file>;

open_file open_in(DIR* folder, const std::string& name, int flags, const char* mode) {
  const int descriptor = openat(dirfd(folder), name.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
  if (descriptor < 0) return nullptr;
  open_file file(fdopen(descriptor, mode));
  if (!file) close(descriptor);
  return file;
}

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string hash_of(std::string_view bytes) { return std::to_string(std::hash<std::string_view>{}(bytes)); }

std::string name_for(const std::string& key) { return hash_of(key).append(suffix); }

/// Removes the text before the first 0, and that 0, from `bytes`, and returns the text.
std::string_view take_field(std::string_view& bytes) {
  const std::string_view field = bytes.substr(0, bytes.find('\0'));
  bytes.remove_prefix(std::min(bytes.size(), field.size() + 1));
  return field;
}

std::filesystem::path setting(const char* name) {
  const char* const value = secure_getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

std::filesystem::path cache_folder() {
  if (auto chosen = setting("WEFT_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const auto shared = setting("XDG_CACHE_HOME"); shared.is_absolute()) return shared / "weft";
  if (const auto home = setting("HOME"); home.is_absolute()) return home / ".cache/weft";
  return {};
}

disk_cache::disk_cache(const std::filesystem::path& folder, std::uintmax_t most_bytes) : most_bytes_(most_bytes) {
  std::filesystem::path made;
  for (const auto& part : folder) mkdir((made /= part).c_str(), 0700);
  folder_.reset(opendir(folder.c_str()));
  struct stat status{};
  if (folder_ && (fstat(dirfd(folder_.get()), &status) != 0 || !is_private(status))) folder_.reset();
}

std::optional<kernel_image> disk_cache::find(const std::string& key) const {
  if (!folder_) return {};
  const open_file file = open_in(folder_.get(), name_for(key), O_RDONLY, "rb");
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0 || !is_private(status)) return {};
  if (static_cast<std::uintmax_t>(status.st_size) > most_bytes_) return {};
  std::string entry(status.st_size, '\0');
  entry.resize(std::fread(entry.data(), 1, entry.size(), file.get()));

  std::string_view rest = entry;
  const std::string_view checksum = take_field(rest);
  if (checksum != hash_of(rest) || take_field(rest) != key) return {};
  futimens(fileno(file.get()), nullptr);
  const std::string_view symbol = take_field(rest);
  return kernel_image{std::string(symbol), std::string(rest)};
}

bool disk_cache::store(const std::string& key, const kernel_image& image) const {
  if (!folder_) return false;
  const std::string contents = key + '\0' + image.symbol + '\0' + image.code;
  const std::string entry = hash_of(contents) + '\0' + contents;
  const std::string draft = name_for(key + std::to_string(std::random_device{}()));
  open_file file = open_in(folder_.get(), draft, O_WRONLY | O_CREAT | O_EXCL, "wb");
  if (!file) return false;

  const int here = dirfd(folder_.get());
  const bool is_stored = std::fwrite(entry.data(), 1, entry.size(), file.get()) == entry.size() &&
                         std::fclose(file.release()) == 0 &&
                         renameat(here, draft.c_str(), here, name_for(key).c_str()) == 0;
  if (!is_stored) unlinkat(here, draft.c_str(), 0);
  trim();
  return is_stored;
}

void disk_cache::trim() const {
  const int here = dirfd(folder_.get());
  std::vector<std::tuple<std::time_t, long, std::uintmax_t, std::string>> entries;
  std::uintmax_t total = 0;
  rewinddir(folder_.get());
  while (const dirent* const found = readdir(folder_.get())) {
    struct stat status{};
    if (!std::string_view(found->d_name).ends_with(suffix)) continue;
    if (fstatat(here, found->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    entries.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size, found->d_name);
    total += status.st_size;
  }
  std::ranges::sort(entries);
  for (const auto& [seconds, nanoseconds, size, name] : entries) {
    if (total <= most_bytes_) break;
    unlinkat(here, name.c_str(), 0);
    total -= size;
  }
}

}  // namespace weft::detail::compiler
