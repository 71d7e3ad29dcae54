// Compiled kernels on disk, one to a file. No failure here is an error: the kernel is just compiled again.
#pragma once

#include <dirent.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "nvrtc.hpp"

namespace weft::detail::compiler {

/// WEFT_CACHE_DIR, or else `weft` in the XDG cache. Empty if the environment names neither that nor a home.
std::filesystem::path cache_folder();

class disk_cache {
 public:
  static constexpr std::uintmax_t usual_bytes = 256 << 20;

  /// Makes the folder if need be. One that another user owns or can write is not used, since kernels are code.
  explicit disk_cache(const std::filesystem::path& folder, std::uintmax_t most_bytes = usual_bytes);

  /// The image that was stored under `key`, if it is whole.
  std::optional<kernel_image> find(const std::string& key) const;

  /// Returns whether it was stored. Removes the entries that were used longest ago, to stay within the bound.
  bool store(const std::string& key, const kernel_image& image) const;

 private:
  struct close_folder {
    void operator()(DIR* folder) const { closedir(folder); }
  };

  void trim() const;

  /// Files are opened through this, so that the folder which was checked is the one that is read.
  std::unique_ptr<DIR, close_folder> folder_;
  std::uintmax_t most_bytes_;
};

}  // namespace weft::detail::compiler
