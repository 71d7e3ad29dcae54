// Saving over a file changes its contents, and not who may use it.
#include <fcntl.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "../../lib/files/output_file.hpp"
#include "weft/algorithms/copy.hpp"
#include "weft/containers/files.hpp"

namespace {

namespace fs = std::filesystem;
using boost::test_tools::assertion_result;
using boost::unit_test::precondition;
using boost::unit_test::test_unit_id;

// Users and groups that need not exist.
constexpr unsigned guest = 12345;
constexpr unsigned owner = 12346;
constexpr unsigned team = 12347;

constexpr const char* file_acl = "system.posix_acl_access";
constexpr const char* default_acl = "system.posix_acl_default";

/// Sets the ACL user::rw, user:<user>:rw, group::---, mask::rw, other::---.
bool share_with(unsigned user, const fs::path& path, const char* kind) {
  constexpr std::uint16_t read_write = ACL_READ | ACL_WRITE;
  const struct {
    posix_acl_xattr_header header;
    posix_acl_xattr_entry entries[5];
  } acl{{POSIX_ACL_XATTR_VERSION},
        {{ACL_USER_OBJ, read_write, 0},
         {ACL_USER, read_write, user},
         {ACL_GROUP_OBJ, 0, 0},
         {ACL_MASK, read_write, 0},
         {ACL_OTHER, 0, 0}}};
  return ::setxattr(path.c_str(), kind, &acl, sizeof acl, 0) == 0;
}

/// The bytes of a file's ACL. Empty if it has none.
std::vector<char> acl_of(const fs::path& path) {
  std::vector<char> bytes(256);
  const ssize_t size = ::getxattr(path.c_str(), file_acl, bytes.data(), bytes.size());
  bytes.resize(size < 0 ? 0 : size);
  return bytes;
}

struct stat status_of(const fs::path& path) {
  struct stat status{};
  BOOST_TEST_REQUIRE(::stat(path.c_str(), &status) == 0);
  return status;
}

/// While it lives, a root process has only the rights of `user`, in the group of the same number.
class acting_as {
 public:
  explicit acting_as(unsigned user) { BOOST_TEST_REQUIRE((::setegid(user) == 0 && ::seteuid(user) == 0)); }
  ~acting_as() { BOOST_TEST((::seteuid(0) == 0 && ::setegid(group_) == 0)); }

 private:
  gid_t group_ = ::getegid();
};

/// A file of 1,000 bytes, in a folder of its own.
struct old_file {
  fs::path folder = fs::temp_directory_path() / ("weft-access-" + std::to_string(::getpid()));
  fs::path path = folder / "m.npy";

  old_file() {
    fs::create_directory(folder);
    std::ofstream(path) << std::string(1000, 'x');
  }
  ~old_file() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  /// Gives the file to `owner` and `team`, in a folder where anyone may write.
  void give_away(mode_t mode) const {
    fs::permissions(folder, fs::perms::all);
    BOOST_TEST_REQUIRE((::chown(path.c_str(), owner, team) == 0 && ::chmod(path.c_str(), mode) == 0));
  }

  void check_save_keeps_access(int elements = 3) const {
    const struct stat before = status_of(path);
    const auto acl = acl_of(path);
    weft::save(path, weft::matrix<int>(1, elements, 7));
    const struct stat after = status_of(path);
    BOOST_TEST(after.st_uid == before.st_uid);
    BOOST_TEST(after.st_gid == before.st_gid);
    BOOST_TEST(after.st_mode == before.st_mode);
    BOOST_TEST(acl_of(path) == acl);
    BOOST_TEST(weft::to_host(weft::load<int>(path)) == std::vector<int>(elements, 7));
    BOOST_TEST(std::distance(fs::directory_iterator(folder), {}) == 1);
  }
};

assertion_result has_acls(test_unit_id /*test*/) {
  assertion_result found(share_with(guest, old_file().path, file_acl));
  found.message() << "the temporary directory has no POSIX ACLs";
  return found;
}

assertion_result is_root(test_unit_id /*test*/) {
  const old_file probe;
  const bool reachable =
      (fs::status(probe.folder.parent_path()).permissions() & fs::perms::others_exec) != fs::perms::none;
  assertion_result found(reachable && ::geteuid() == 0 && ::chown(probe.path.c_str(), owner, team) == 0);
  found.message() << "acting as other users takes root, and a temporary directory that they can enter";
  return found;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(files_access, old_file)

BOOST_AUTO_TEST_CASE(an_acl_is_kept, *precondition(has_acls)) {
  BOOST_TEST_REQUIRE(share_with(guest, path, file_acl));
  check_save_keeps_access();
  BOOST_TEST(!acl_of(path).empty());
}

BOOST_AUTO_TEST_CASE(a_default_acl_adds_nothing_to_an_old_file, *precondition(has_acls)) {
  BOOST_TEST_REQUIRE(share_with(guest, folder, default_acl));
  check_save_keeps_access();
  BOOST_TEST(acl_of(path).empty());

  BOOST_TEST_REQUIRE(share_with(owner, path, file_acl));
  check_save_keeps_access();
}

BOOST_AUTO_TEST_CASE(a_default_acl_applies_to_a_new_file, *precondition(has_acls)) {
  BOOST_TEST_REQUIRE(share_with(guest, folder, default_acl));
  std::ofstream(folder / "plain") << "x";
  weft::save(folder / "new.npy", weft::matrix<int>(1, 1));
  BOOST_TEST(!acl_of(folder / "new.npy").empty());
  BOOST_TEST(acl_of(folder / "new.npy") == acl_of(folder / "plain"));
}

BOOST_AUTO_TEST_CASE(new_contents_are_private_until_they_are_complete, *precondition(has_acls)) {
  BOOST_TEST_REQUIRE(share_with(guest, folder, default_acl));
  weft::detail::files::output_file file(path);
  file.write(std::string(100'000, 'y'));
  std::vector<fs::path> others(fs::directory_iterator(folder), {});
  std::erase(others, path);
  BOOST_TEST_REQUIRE(others.size() == 1U);
  // The group's bits are the ACL's mask, so they bound the guest's rights too.
  BOOST_TEST((status_of(others.front()).st_mode & (S_IRWXG | S_IRWXO)) == 0U);
}

BOOST_AUTO_TEST_CASE(a_file_whose_access_can_be_reproduced_is_replaced_at_once, *precondition(has_acls)) {
  BOOST_TEST_REQUIRE(share_with(guest, path, file_acl));
  std::ifstream earlier_reader(path);
  weft::save(path, weft::matrix<int>(1, 1));
  BOOST_TEST(std::string(std::istreambuf_iterator<char>(earlier_reader), {}) == std::string(1000, 'x'));
}

BOOST_AUTO_TEST_CASE(root_keeps_the_owner_and_group, *precondition(is_root)) {
  give_away(0640);
  check_save_keeps_access();
}

BOOST_AUTO_TEST_CASE(an_owner_outside_the_group_keeps_the_group, *precondition(is_root)) {
  give_away(0640);
  const acting_as user(owner);
  check_save_keeps_access();
}

BOOST_AUTO_TEST_CASE(a_member_of_the_group_keeps_the_owner, *precondition(is_root)) {
  give_away(0660);
  const acting_as user(team);
  check_save_keeps_access(100'000);  // Longer than the old file, and then shorter.
  check_save_keeps_access(3);
}

BOOST_AUTO_TEST_CASE(a_user_named_in_the_acl_keeps_the_owner_and_acl, *precondition(is_root) * precondition(has_acls)) {
  give_away(0600);
  BOOST_TEST_REQUIRE(share_with(guest, path, file_acl));
  const acting_as user(guest);
  check_save_keeps_access();
}

BOOST_AUTO_TEST_CASE(a_file_is_not_overwritten_while_another_writer_has_it, *precondition(is_root)) {
  give_away(0660);
  const int other_writer = ::open(path.c_str(), O_WRONLY);
  BOOST_TEST_REQUIRE(other_writer >= 0);
  BOOST_TEST(::lockf(other_writer, F_TLOCK, 0) == 0);
  const acting_as user(team);
  BOOST_CHECK_THROW(weft::save(path, weft::matrix<int>(1, 1)), weft::io_error);
  BOOST_TEST(fs::file_size(path) == 1000U);
  ::close(other_writer);
  check_save_keeps_access();
}

BOOST_AUTO_TEST_CASE(a_user_who_may_only_read_is_refused, *precondition(is_root)) {
  give_away(0644);
  const acting_as user(guest);
  BOOST_CHECK_THROW(weft::save(path, weft::matrix<int>(1, 1)), weft::io_error);
  BOOST_TEST(fs::file_size(path) == 1000U);
}

BOOST_AUTO_TEST_SUITE_END()
