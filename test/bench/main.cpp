// Usage: weft_bench [--csv FILE] [GROUP...]. Runs the named groups, or all, and fails if any result is wrong.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <numeric>
#include <random>
#include <stdexcept>

#include "bench.hpp"
#include "weft/core/device.hpp"
#include "weft/detail/runtime/cuda_check.hpp"

namespace bench {
namespace {

struct run_state {
  std::map<std::string, void (*)()> groups;
  std::string group;
  std::ofstream csv;
  int wrong = 0;
};

run_state& state() {
  static run_state only;
  return only;
}

void check(cudaError_t status) { weft::detail::check(status, "bench"); }

double time_once(const contender& c) {
  const auto make_event = [] {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event));
    return event;
  };
  static cudaEvent_t start = make_event();
  static cudaEvent_t stop = make_event();
  if (c.prepare) c.prepare();
  check(cudaEventRecord(start));
  c.run();
  check(cudaEventRecord(stop));
  check(cudaEventSynchronize(stop));
  check(cudaGetLastError());
  float ms = 0;
  check(cudaEventElapsedTime(&ms, start, stop));
  return ms;
}

/// From 5 to 1001 rounds, in about `ms_each` for each contender. What ran just before changes clocks and caches, so
/// each round has an order of its own, and all but the longest runs follow one of their own kind.
std::vector<double> medians(const std::vector<contender>& field, double ms_each) {
  std::vector<std::vector<double>> times(field.size());
  std::vector<std::size_t> order(field.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(1);
  double spent = 0;
  for (std::size_t round = 0; round < 5 || (round < 1001 && spent < ms_each * static_cast<double>(field.size()));
       ++round) {
    std::ranges::shuffle(order, random);
    for (const std::size_t next : order) {
      if (round > 0 && times[next].back() < (field.size() > 1 ? 25 : 1)) spent += time_once(field[next]);
      spent += times[next].emplace_back(time_once(field[next]));
    }
  }
  std::vector<double> result;
  for (auto& runs : times) {
    std::ranges::sort(runs);
    result.push_back(runs[runs.size() / 2]);
  }
  return result;
}

}  // namespace

group::group(const char* name, void (*run)()) { state().groups[name] = run; }

std::vector<timing> measure(const std::string& job, const std::string& shape, work size,
                            const std::vector<contender>& field, double ms_each) {
  std::vector<timing> results;
  for (const contender& c : field) {
    time_once(c);  // The warm-up.
    results.push_back({0, !c.is_right || c.is_right()});
  }
  const std::vector<double> ms = medians(field, ms_each);
  for (std::size_t n = 0; n < field.size(); ++n) {
    results[n].ms = ms[n];
    state().wrong += results[n].right ? 0 : 1;
    state().csv << state().group << ',' << job << ',' << shape << ',' << field[n].name << ',' << ms[n] << ','
                << size.amount / ms[n] * 1e3 << ',' << size.unit << '\n';
  }
  return results;
}

std::vector<double> race(const std::string& job, const std::string& shape, work size,
                         const std::vector<contender>& field) {
  const std::vector<timing> results = measure(job, shape, size, field);
  std::vector<double> ms;
  std::printf("%-22s %-18s", job.c_str(), shape.c_str());
  for (std::size_t n = 0; n < field.size(); ++n) {
    ms.push_back(results[n].ms);
    std::printf(" | %s %.4g", field[n].name.c_str(), size.amount / ms[n] * 1e3);
    if (ms[n] < 0.05) std::printf(" (%.2f us)", ms[n] * 1e3);
    if (!results[n].right) std::printf(" WRONG");
  }
  std::printf(" %s\n", size.unit);
  std::fflush(stdout);
  return ms;
}

void report_error(const std::string& job, const std::string& shape, const char* contender_name, double error) {
  state().csv << state().group << ',' << job << ',' << shape << ',' << contender_name << ",," << error << ",error\n";
  std::printf("%-22s %-18s | %s %.3g\n", job.c_str(), shape.c_str(), contender_name, error);
}

}  // namespace bench

int main(int argc, char** argv) try {
  bench::run_state& state = bench::state();
  std::vector<std::string> wanted(argv + 1, argv + argc);
  std::string csv;
  if (wanted.size() >= 2 && wanted[0] == "--csv") {
    csv = wanted[1];
    wanted.erase(wanted.begin(), wanted.begin() + 2);
  }
  std::string known;
  for (const auto& [name, run] : state.groups) known.append(" ").append(name);
  for (const std::string& name : wanted) {
    if (!state.groups.contains(name))
      throw std::runtime_error(std::string("there is no group ").append(name).append("; there are").append(known));
  }
  if (!csv.empty()) state.csv.open(csv);
  if (!state.csv) throw std::runtime_error("cannot write " + csv);
  std::printf("%s\n", weft::device_name().c_str());
  state.csv << "group,job,shape,contender,ms,rate,unit\n";
  for (const auto& [name, run] : state.groups) {
    if (!wanted.empty() && std::ranges::find(wanted, name) == wanted.end()) continue;
    state.group = name;
    std::printf("\n%s\n", name.c_str());
    run();
  }
  return state.wrong == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "weft_bench: %s\n", failure.what());
  return 1;
}
