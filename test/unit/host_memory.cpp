// The memory limits of control groups, read from a folder that stands in for /proc and /sys.
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>

#include "../../lib/runtime/host.hpp"

namespace {

namespace fs = std::filesystem;

const std::string v1_unlimited = "9223372036854771712";

struct fake_system {
  fs::path root = fs::temp_directory_path() / ("weft-host-" + std::to_string(::getpid()));
  std::size_t physical = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  std::string mounts = "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw";

  ~fake_system() {
    std::error_code ignored;
    fs::remove_all(root, ignored);
  }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }

  void mount(const std::string& group, const std::string& folder, const std::string& type, const std::string& options) {
    mounts += "\n30 22 0:26 " + group + " " + folder + " rw,nosuid shared:4 - " + type + " cgroup " + options;
    write("proc/self/mountinfo", mounts);
  }

  [[nodiscard]] std::size_t capacity() const { return weft::detail::host_capacity(root); }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(host_memory, fake_system)

BOOST_AUTO_TEST_CASE(with_no_lower_limit_it_is_the_physical_memory) {
  BOOST_TEST(capacity() == physical);
  mount("/", "/sys/fs/cgroup", "cgroup2", "rw");
  BOOST_TEST(capacity() == physical);
  write("proc/self/cgroup", "0::/job");
  for (const std::string& limit : {std::string("max"), std::string(), std::to_string(2 * physical)}) {
    write("sys/fs/cgroup/job/memory.max", limit);
    BOOST_TEST(capacity() == physical);
  }
}

BOOST_AUTO_TEST_CASE(a_container_has_its_limit_at_the_top) {
  mount("/", "/sys/fs/cgroup", "cgroup2", "rw,nsdelegate");
  write("proc/self/cgroup", "0::/");
  write("sys/fs/cgroup/memory.max", "5000");
  BOOST_TEST(capacity() == 5000U);
}

BOOST_AUTO_TEST_CASE(under_systemd_the_lowest_of_a_unit_and_its_slices_holds) {
  mount("/", "/sys/fs/cgroup", "cgroup2", "rw");
  write("proc/self/cgroup", "0::/user.slice/app.slice/run:1.scope");
  write("sys/fs/cgroup/system.slice/memory.max", "1000");
  write("sys/fs/cgroup/user.slice/app.slice/memory.max", "max");
  write("sys/fs/cgroup/user.slice/app.slice/run:1.scope/memory.max", "7000");
  write("sys/fs/cgroup/user.slice/memory.max", "9000");
  BOOST_TEST(capacity() == 7000U);
  write("sys/fs/cgroup/user.slice/memory.max", "6000");
  BOOST_TEST(capacity() == 6000U);
}

BOOST_AUTO_TEST_CASE(under_slurm_and_version_1_a_task_has_the_limit_of_its_job) {
  mount("/", "/sys/fs/cgroup/unified", "cgroup2", "rw");
  mount("/", "/sys/fs/cgroup/cpu", "cgroup", "rw,cpu");
  mount("/", "/sys/fs/cgroup/memory", "cgroup", "rw,memory");
  write("proc/self/cgroup", "5:cpu:/other\n4:memory:/slurm/job_7/task_0\n1:name=systemd:/other\n0::/other");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", v1_unlimited);
  write("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1000");
  write("sys/fs/cgroup/memory/slurm/job_7/task_0/memory.limit_in_bytes", v1_unlimited);
  write("sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "8000");
  write("sys/fs/cgroup/memory/slurm/job_7/memory.use_hierarchy", "1");
  BOOST_TEST(capacity() == 8000U);
  write("sys/fs/cgroup/memory/slurm/job_7/memory.use_hierarchy", "0");  // Then a limit covers no group below.
  BOOST_TEST(capacity() == physical);
}

BOOST_AUTO_TEST_CASE(a_version_1_container_sees_only_its_own_group) {
  mount("/docker/abc", "/sys/fs/cgroup/memory", "cgroup", "rw,memory");
  write("proc/self/cgroup", "4:memory:/docker/abc");
  write("sys/fs/cgroup/memory/memory.use_hierarchy", "0");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000");
  BOOST_TEST(capacity() == 5000U);
  write("sys/fs/cgroup/memory/memory.stat", "cache 1\nhierarchical_memory_limit 4000\nhierarchical_memsw_limit 9000");
  BOOST_TEST(capacity() == 4000U);
}

BOOST_AUTO_TEST_CASE(a_mount_may_be_anywhere_and_shared_by_controllers) {
  mount(R"(/my\134x2dbox)", R"(/control\040groups)", "cgroup", "rw,cpu,memory,pids");
  write("proc/self/cgroup", R"(2:cpu,memory,pids:/my\x2dbox/job)");
  write("control groups/job/memory.limit_in_bytes", "3000");
  BOOST_TEST(capacity() == 3000U);
}

BOOST_AUTO_TEST_CASE(a_mount_of_some_other_group_sets_no_limit) {
  mount("/box", "/sys/fs/cgroup", "cgroup2", "rw");
  write("sys/fs/cgroup/memory.max", "1000");
  for (const char* line : {"0::/", "0::/box2", "0::/../box"}) {
    write("proc/self/cgroup", line);
    BOOST_TEST(capacity() == physical);
  }
}

BOOST_AUTO_TEST_SUITE_END()
