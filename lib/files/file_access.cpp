#include "file_access.hpp"

#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <optional>

namespace weft::detail::files {
namespace {

/// The extended attributes that grant or deny access.
constexpr std::array access_attributes{"security.selinux", "system.posix_acl_access", "system.nfs4_acl"};

/// Calls getxattr or fgetxattr. Gives an empty string if the file has no such attribute, and nothing on an error.
template <class Get, class File>
std::optional<std::string> read_attribute(Get get, File file, const char* name) {
  std::string buffer(XATTR_SIZE_MAX, '\0');
  const ssize_t size = get(file, name, buffer.data(), buffer.size());
  if (size >= 0) return buffer.substr(0, static_cast<std::size_t>(size));
  if (errno == ENODATA || errno == ENOTSUP) return "";
  return std::nullopt;
}

/// An empty value removes the attribute, such as the ACL that a new file inherits from its directory.
bool write_attribute(int descriptor, const char* name, const std::string& value) {
  if (read_attribute(::fgetxattr, descriptor, name) == value) return true;
  if (value.empty()) return ::fremovexattr(descriptor, name) == 0;
  return ::fsetxattr(descriptor, name, value.data(), value.size(), 0) == 0;
}

}  // namespace

file_access::file_access(const std::string& path, const struct stat& status) : status_(status) {
  for (const char* name : access_attributes) {
    if (const auto value = read_attribute(::getxattr, path.c_str(), name)) {
      attributes_.push_back({name, *value});
    } else {
      all_read_ = false;
    }
  }
}

bool file_access::give_to(int descriptor) const {
  // The order matters. The ACL and the mode give rights to whichever group owns the file. And in a file with an ACL,
  // the mode's group bits are the ACL's mask, so setting them first would switch on entries that were inherited.
  if (!all_read_ || ::fchown(descriptor, status_.st_uid, status_.st_gid) != 0) return false;
  for (const auto& [name, value] : attributes_) {
    if (!write_attribute(descriptor, name, value)) return false;
  }
  // An ACL sets the mode too, and an NFS server may discard the ACL if the mode is then set again.
  struct stat now{};
  if (::fstat(descriptor, &now) != 0) return false;
  return now.st_mode == status_.st_mode || ::fchmod(descriptor, status_.st_mode & ALLPERMS) == 0;
}

}  // namespace weft::detail::files
