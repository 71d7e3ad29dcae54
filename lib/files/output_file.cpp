#include "output_file.hpp"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "weft/core/errors.hpp"

namespace weft::detail::files {
namespace {

namespace fs = std::filesystem;

/// Does not contain the target's name, which may already be as long as a name can be.
std::string next_temporary_name() {
  static std::atomic<unsigned long> count{0};
  return ".weft-" + std::to_string(::getpid()) + "-" + std::to_string(count++) + ".tmp";
}

/// Overwrites the file `to` with the `size` bytes of `from`. Returns false, with errno set, on failure.
/// The first byte is 0 until the rest is on disk, so that a file left half written is not taken for a matrix.
bool overwrite(int to, int from, off_t size) {
  char first = 0;
  if (::write(to, &first, 1) != 1 || ::fsync(to) != 0) return false;
  for (off_t done = 1; done < size;) {
    const ssize_t sent = ::sendfile(to, from, &done, static_cast<std::size_t>(size - done));
    if (sent == 0) errno = EIO;  // Something else has shortened `from`.
    if (sent <= 0 && errno != EINTR) return false;
  }
  return ::ftruncate(to, size) == 0 && ::fsync(to) == 0 && ::pread(from, &first, 1, 0) == 1 &&
         ::pwrite(to, &first, 1, 0) == 1 && ::fsync(to) == 0;
}

}  // namespace

output_file::output_file(std::string path) : path_(std::move(path)) {
  inspect_old_file();
  follow_links();
  // A replacement stays private until it takes the old file's access. A new file gets what the umask leaves.
  const mode_t mode = old_access_ ? 0600 : 0666;
  while (descriptor_ < 0) {
    temporary_ = fs::path(target_).replace_filename(next_temporary_name());
    descriptor_ = ::open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor_ < 0 && errno != EEXIST) fail_from_errno("cannot create a file in its directory");
  }
}

output_file::~output_file() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void output_file::inspect_old_file() {
  struct stat status{};
  if (::stat(path_.c_str(), &status) != 0) {
    if (errno == ENOENT) return;
    fail_from_errno("cannot reach it");
  }
  if (S_ISDIR(status.st_mode)) fail("it is a directory");
  if (!S_ISREG(status.st_mode)) fail("it is not a regular file");
  // Renaming needs no right to the file itself, so it would replace one that is read-only.
  if (::faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) != 0) fail_from_errno("cannot replace it");
  old_access_.emplace(path_, status);
}

// Unlike fs::canonical, this follows a link whose target does not exist yet. inspect_old_file has refused cycles.
void output_file::follow_links() {
  fs::path target = path_;
  std::error_code not_a_link;
  for (auto next = fs::read_symlink(target, not_a_link); !not_a_link; next = fs::read_symlink(target, not_a_link)) {
    target = target.parent_path() / next;
  }
  target_ = target;
}

void output_file::write(std::string_view bytes) {
  constexpr std::size_t most_pending = std::size_t{1} << 16;
  if (pending_.size() + bytes.size() <= most_pending) {
    pending_ += bytes;
    return;
  }
  append(pending_);
  pending_.clear();
  append(bytes);
}

void output_file::append(std::string_view bytes) {
  write_at(appended_, bytes);
  appended_ += bytes.size();
}

void output_file::write_at(std::uint64_t byte, std::string_view bytes) const {
  const auto first = static_cast<off_t>(byte);
  const auto count = static_cast<off_t>(bytes.size());
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(byte));
    if (written >= 0) {
      byte += static_cast<std::uint64_t>(written);
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      fail_from_errno("cannot write");
    }
  }
  // So that the disk works while the rest is written, and not only in commit(), which reports any failure.
  constexpr off_t least_to_start = 1 << 20;
  if (count >= least_to_start) static_cast<void>(::sync_file_range(descriptor_, first, count, SYNC_FILE_RANGE_WRITE));
}

void output_file::commit() {
  append(pending_);
  if (!old_access_ || old_access_->give_to(descriptor_)) {
    rename_into_place();
  } else {
    copy_into_place();
  }
}

void output_file::rename_into_place() {
  // Without the sync, a power cut could leave the new name on a file with no contents.
  if (::fsync(descriptor_) != 0 || ::close(std::exchange(descriptor_, -1)) != 0) fail_from_errno("cannot write");
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_from_errno("cannot replace it");
  temporary_.clear();
}

void output_file::copy_into_place() {
  const off_t size = ::lseek(descriptor_, 0, SEEK_END);
  const int old_file = ::open(target_.c_str(), O_WRONLY | O_CLOEXEC);
  if (old_file < 0) fail_from_errno("cannot replace it");
  // Two copies at once would mix their contents. Any other error means that the file system has no locks.
  struct flock whole_file{};
  whole_file.l_type = F_WRLCK;
  if (::fcntl(old_file, F_OFD_SETLK, &whole_file) != 0 && (errno == EAGAIN || errno == EACCES)) {
    ::close(old_file);
    fail("it is locked, perhaps by another save");
  }
  // Space is reserved first, where the file system can do that, so that a full disk leaves the old contents whole.
  const bool has_room = ::fallocate(old_file, FALLOC_FL_KEEP_SIZE, 0, size) == 0 || errno == EOPNOTSUPP;
  const bool copied = has_room && overwrite(old_file, descriptor_, size);
  const int error = errno;
  ::close(old_file);
  errno = error;
  if (!copied)
    fail_from_errno(has_room ? "cannot finish overwriting it, and the old contents are lost" : "cannot write");
}

void output_file::fail(const std::string& cause) const { throw io_error("save: " + path_ + ": " + cause); }

void output_file::fail_from_errno(const char* action) const {
  const std::string reason = std::generic_category().message(errno);
  fail(action + (": " + reason));
}

}  // namespace weft::detail::files
