// Who may read and write a file.
#pragma once

#include <sys/stat.h>

#include <string>
#include <vector>

namespace weft::detail::files {

/// A file's owner, group, mode, access control list (ACL) and SELinux label, as they were when this was made.
class file_access {
 public:
  /// `status` is that of the file at `path`.
  file_access(const std::string& path, const struct stat& status);

  /// Gives the same access to an open file that is so far private to its owner, and at no step any wider access.
  /// Returns false if the system refuses: only root may give a file to another owner, or to a group that it is not in.
  [[nodiscard]] bool give_to(int descriptor) const;

 private:
  struct attribute {
    const char* name;
    std::string value;  ///< Empty if the file has no such attribute.
  };

  struct stat status_;
  std::vector<attribute> attributes_;
  bool all_read_ = true;
};

}  // namespace weft::detail::files
