// The row and column algorithms under `automatic`, on 2^28 elements in each of several widths, beside a copy and the
// Thrust, CUB and cuBLAS peers. The last line of each result is checked, and all of an elementwise one.
#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "line_checks.hpp"
#include "line_peers.hpp"
#include "random.hpp"
#include "weft/weft.hpp"

namespace bench {
namespace {

namespace views = weft::views;

constexpr index elements = 1 << 28;
constexpr std::array<index, 8> widths{4, 32, 256, 1000, 16384, 1 << 20, 1 << 26, 1001};

/// A row for each job and a column for each width.
class results {
 public:
  void add(const std::string& job, index width, double copy_share, const std::vector<timing>& times) {
    if (!cells_.contains(job)) jobs_.push_back(job);
    double best_peer = 0;
    for (std::size_t n = 1; n < times.size(); ++n) best_peer = n == 1 ? times[n].ms : std::min(best_peer, times[n].ms);
    cells_[job][width] = {times[0].ms, copy_share, best_peer / times[0].ms};
  }

  void print() const {
    std::printf("Milliseconds, %% of copy rate, and the best of the peers over Weft; the mean leaves out 1001\n%22s",
                "");
    for (const index width : widths) std::printf("|%15lld", static_cast<long long>(width));
    std::printf("| mean\n");
    for (const std::string& job : jobs_) {
      std::printf("%-22s", job.c_str());
      double mean = 1;
      for (const index width : widths) {
        const cell& c = cells_.at(job).at(width);
        std::printf("|%5.2f %3.0f ", c.ms, 100 * c.copy_share);
        c.speedup > 0 ? std::printf("%5.*f", c.speedup < 10 ? 2 : 0, c.speedup) : std::printf("%5s", "");
        if (width != 1001) mean *= std::pow(c.copy_share, 1.0 / (widths.size() - 1));
      }
      std::printf("|%4.0f\n", 100 * mean);
    }
  }

 private:
  struct cell {
    double ms;
    double copy_share;
    double speedup;
  };
  std::vector<std::string> jobs_;
  std::map<std::string, std::map<index, cell>> cells_;
};

struct twice {
  template <class T>
  __host__ __device__ T operator()(T x) const {
    return static_cast<T>(x + x);
  }
};

/// What every race uses: the table, the memory that results go to, and the rate of a copy.
struct track {
  results table;
  weft::vector<char> output{8 * elements, weft::uninitialized};
  weft::vector<char> workspace{8 * elements, weft::uninitialized};
  double copy_bytes_per_ms = 0;

  track() {
    const auto copy = [this] { cudaMemcpyAsync(output.data(), workspace.data(), 4 * elements, cudaMemcpyDefault); };
    cudaMemcpy(workspace.data(), random_matrix<float>(1, elements, 3).data(), 4 * elements, cudaMemcpyDefault);
    copy_bytes_per_ms = 8.0 * elements / race("copy", "1 GiB", bytes(8.0 * elements), {{"cudaMemcpy", copy}})[0];
  }
};

/// The races on one matrix.
template <class T>
class heat {
 public:
  heat(track& on, std::string type, const weft::matrix<T>& values, index cols)
      : on_(on), type_(std::move(type)), rows_(elements / cols), cols_(cols), x_(values.data(), rows_, cols) {}

  void reductions(bool of_columns) {
    const auto lines = lines_of(x_, of_columns);
    const std::string name = of_columns ? "column " : "row ";
    const numbers line = last_line(x_.data(), of_columns);
    const index count = lines.size();

    const auto sums = output<weft::detail::sum_t<T>>(count);
    std::vector<contender> field{{"Weft", [&] { weft::reduce(lines, sums); }}};
    if constexpr (has_peers) {
      field.push_back({"Thrust", [&] { peers().sum_by_key(of_columns, sums.data()); }});
      if (!of_columns) field.push_back({"CUB", [&] { peers().segmented_sum(sums.data()); }});
    }
    run(name + "sum", size(x_) + size(sums), field, [&] { return is_sum(last(sums), line, line.size); });

    const auto positions = output<index>(count);
    field = {{"Weft", [&] { weft::argmin(lines, positions); }}};
    if (has_peers && !of_columns) {
      const numbers keys(output<int>(2 * count).data(), count, 2);
      field.push_back({"CUB", [&] { peers().segmented_argmin(positions.data()); },
                       [=] { return has_rank(fetch(keys, count - 1), line, 0, 1); }});
    }
    run(name + "argmin", size(x_) + size(positions), field, [&] { return has_rank(last(positions), line, 0, 1); });

    const auto spreads = output<weft::detail::fractional_t<T>>(count);
    run(name + "variance", size(x_) + size(spreads), {{"Weft", [&] { weft::variance(lines, spreads); }}},
        [&] { return is_variance(last(spreads), line); });
  }

  void elementwise() {
    const auto out = output_matrix(rows_, cols_);
    const numbers got(out.data(), out.size());
    const numbers all(x_.data(), x_.size());
    const weft::vector_view<const T> a(x_.data(), rows_);
    const weft::vector_view<const T> b(x_.data() + x_.size() / 32 * 16, cols_);
    const auto turned = output_matrix(cols_, rows_);
    std::vector<contender> doubling{{"Weft", [&] { weft::transform(x_, out, twice{}); }}};
    std::vector<contender> adding{{"Weft", [&] { weft::copy(views::outer(a, b, std::plus{}), out); }}};
    std::vector<contender> turning{{"Weft", [&] { weft::copy(views::transpose(x_), turned); }}};
    if constexpr (has_peers) {
      doubling.push_back({"Thrust", [&] { peers().doubled(out.data()); }});
      adding.push_back({"Thrust", [&] { peers().outer_sum(a.data(), b.data(), out.data()); }});
      turning.push_back({"Thrust", [&] { peers().transpose(out.data()); }});
      turning.push_back({"cuBLAS", [&] { peers().geam_transpose(out.data()); }});
    }
    run("transform", 2 * size(x_), doubling, [&] { return is_doubled(got, all); });
    run("outer sum", size(a) + size(b) + size(out), adding,
        [&] { return is_outer_sum(got, {a.data(), rows_}, {b.data(), cols_}); });
    run("transpose", 2 * size(x_), turning, [&] { return is_transpose(got, all, rows_, cols_); });
  }

  void scans(bool of_columns) {
    const auto lines = lines_of(x_, of_columns);
    const std::string name = of_columns ? "column " : "row ";
    const auto out = output_matrix(rows_, cols_);
    const numbers line = last_line(x_.data(), of_columns);
    const numbers got = last_line(out.data(), of_columns);
    std::vector<contender> field{{"Weft", [&] { weft::inclusive_scan(lines, out); }}};
    if (!of_columns) field.push_back({"Thrust", [&] { peers().scan_by_key(out.data()); }});
    run(name + "scan", 2 * size(x_), field, [&] { return is_scan(got, line); });
    run(name + "softmax", 2 * size(x_), {{"Weft", [&] { weft::softmax(lines, out); }}},
        [&] { return is_softmax(got, line); });
  }

  void dot(const weft::matrix<T>& other) {
    const weft::matrix_view<const T> y(other.data(), rows_, cols_);
    const auto sums = output<T>(rows_);
    const auto products = weft::rows(views::zip_transform(std::multiplies{}, x_, y));
    run("row dot", 2 * size(x_) + size(sums), {{"Weft", [&] { weft::reduce(products, sums); }}},
        [&] { return is_dot(last(sums), last_line(x_.data(), false), last_line(y.data(), false)); });
  }

  void sorts() {
    const auto out = output_matrix(rows_, cols_);
    const numbers line = last_line(x_.data(), false);
    run("row sort", 2 * size(x_),
        {{"Weft", [&] { weft::sort(weft::rows(out)); }, {}, [&] { weft::copy(x_, out); }},
         {"CUB", [&] { peers().segmented_sort(out.data()); }}},
        [&] { return is_sorted_from(last_line(out.data(), false), line); });

    const index k = cols_ == 4 ? 2 : 16;
    const weft::matrix_view<index> indices(output<index>(rows_ * k).data(), rows_, k);
    const weft::matrix_view<T> values(reinterpret_cast<T*>(indices.data() + indices.size()), rows_, k);
    run("row top-k", size(x_) + size(values) + size(indices),
        {{"Weft", [&] { weft::top_k(weft::rows(x_), values, indices, k); }}}, [&] {
          bool right = true;
          for (index rank = 0; rank < k && right; ++rank) {
            const double position = fetch({indices.data(), indices.size()}, (rows_ - 1) * k + rank);
            right =
                has_rank(position, line, rank, -1) && fetch(line, static_cast<index>(position)) ==
                                                          fetch({values.data(), values.size()}, (rows_ - 1) * k + rank);
          }
          return right;
        });
  }

 private:
  static constexpr bool has_peers = std::is_same_v<T, float>;

  /// Gives `check` to the contenders that have none, and spoils the output after each so that the next must write it.
  void run(const std::string& job, double least_bytes, std::vector<contender> field,
           const std::function<bool()>& check) {
    for (contender& c : field) {
      c.is_right = [this, own = c.is_right ? c.is_right : check] {
        const bool right = own();
        cudaMemset(on_.output.data(), 0xff, static_cast<std::size_t>(on_.output.size()));
        return right;
      };
    }
    const auto times = measure(type_ + job, std::to_string(cols_), bytes(least_bytes), field);
    for (std::size_t n = 0; n < field.size(); ++n) {
      if (!times[n].right) {
        std::printf("WRONG: %s%s by %s at %s\n", type_.c_str(), job.c_str(), field[n].name.c_str(),
                    std::to_string(cols_).c_str());
      }
    }
    on_.table.add(type_ + job, cols_, least_bytes / times[0].ms / on_.copy_bytes_per_ms, times);
  }

  static auto lines_of(weft::matrix_view<const T> m, bool columns) { return columns ? weft::cols(m) : weft::rows(m); }

  numbers last_line(const T* m, bool column) const {
    return column ? numbers(m + cols_ - 1, rows_, cols_) : numbers(m + (rows_ - 1) * cols_, cols_);
  }

  template <class U>
  static double last(weft::vector_view<U> v) {
    return fetch({v.data(), v.size()}, v.size() - 1);
  }

  template <class View>
  static double size(const View& v) {
    return static_cast<double>(v.size()) * sizeof(typename View::value_type);
  }

  template <class U>
  weft::vector_view<U> output(index count) {
    return {reinterpret_cast<U*>(on_.output.data()), count};
  }
  weft::matrix_view<T> output_matrix(index rows, index cols) { return {output<T>(rows * cols).data(), rows, cols}; }

  line_peers peers() {
    return {reinterpret_cast<const float*>(x_.data()), static_cast<int>(rows_), static_cast<int>(cols_),
            on_.workspace.data(), static_cast<std::size_t>(on_.workspace.size())};
  }

  track& on_;
  std::string type_;
  index rows_;
  index cols_;
  weft::matrix_view<const T> x_;
};

template <class T>
void on_every_width(track& on, const char* type) {
  const auto values = random_matrix<T>(1, elements, 1);
  const auto other = random_matrix<T>(1, std::is_same_v<T, float> ? elements : 0, 2);
  for (const index cols : widths) {
    heat<T> races(on, type, values, cols);
    for (const bool of_columns : {false, true}) races.reductions(of_columns);
    races.elementwise();
    if constexpr (std::is_same_v<T, float>) {
      for (const bool of_columns : {false, true}) races.scans(of_columns);
      races.dot(other);
      races.sorts();
    }
  }
}

void vector_scan(track& on) {
  const auto values = random_matrix<float>(1, elements, 1);
  const weft::vector_view<float> out(reinterpret_cast<float*>(on.output.data()), elements);
  const line_peers peers{values.data(), 1, elements, on.workspace.data(), 8 * elements};
  const auto check = [&] { return is_scan({out.data(), elements}, {values.data(), elements}); };
  const auto reset = [&] { weft::fill(out, 0); };
  race("scan", "one vector", bytes(8.0 * elements),
       {{"Weft", [&] { weft::inclusive_scan(views::flatten(values), out); }, check, reset},
        {"CUB", [&] { peers.whole_scan(out.data()); }, check, reset}});
}

/// What a call costs when there is almost nothing to do. Thrust's calls wait for the GPU, so Weft's are made to.
void small_calls() {
  constexpr int n = 1000;
  const auto values = random_matrix<float>(1, n, 4);
  const auto x = views::flatten(values);
  weft::vector<float> out(n);
  const numbers given(x.data(), n);
  const numbers got(out.data(), n);
  double result = 0;
  const auto compare = [&](const char* job, const std::function<void()>& ours, const std::function<void()>& theirs,
                           const std::function<bool()>& check) {
    const auto reset = [&] { result = -1, weft::copy(x, out), weft::synchronize(); };
    race(job, "1000 elements", bytes(4.0 * n), {{"Weft", ours, check, reset}, {"Thrust", theirs, check, reset}});
  };
  compare(
      "sum", [&] { result = weft::reduce(x); }, [&] { result = thrust_calls::sum(x.data(), n); },
      [&] { return is_sum(result, given, n); });
  compare(
      "argmin", [&] { result = static_cast<double>(weft::argmin(x)); },
      [&] { result = static_cast<double>(thrust_calls::argmin(x.data(), n)); },
      [&] { return has_rank(result, given, 0, 1); });
  compare(
      "scan", [&] { weft::inclusive_scan(x, out), weft::synchronize(); },
      [&] { thrust_calls::scan(x.data(), n, out.data()); }, [&] { return is_scan(got, given); });
  compare(
      "sort", [&] { weft::sort(out), weft::synchronize(); }, [&] { thrust_calls::sort(out.data(), n); },
      [&] { return is_sorted_from(got, given); });
  compare(
      "transform", [&] { weft::transform(x, out, twice{}), weft::synchronize(); },
      [&] { thrust_calls::doubled(x.data(), n, out.data()); }, [&] { return is_doubled(got, given); });
}

/// What a call costs when nobody waits for it, on the default stream and on another.
void queued_calls() {
  constexpr int n = 1000;
  constexpr int calls = 1000;
  const auto values = random_matrix<float>(1, n, 4);
  const auto x = views::flatten(values);
  weft::vector<float> out(n);
  const weft::detail::side_stream other("bench");
  const auto on = [&](const char* name, weft::stream_t stream) {
    const auto run = [&, stream] {
      for (int call = 0; call < calls; ++call) weft::transform(weft::automatic.on(stream), x, out, twice{});
      weft::synchronize();
    };
    return contender{name, run, [&] { return is_doubled(numbers(out.data(), n), numbers(x.data(), n)); }};
  };
  race("1000 queued transforms", "1000 elements", bytes(8.0 * n * calls),
       {on("Weft", nullptr), on("on a stream", other.get())});
}

const group lines("lines", [] {
  small_calls();
  queued_calls();
  track on;
  vector_scan(on);
  on_every_width<float>(on, "");
  on_every_width<std::uint8_t>(on, "uint8 ");
  on_every_width<__half>(on, "half ");
  on_every_width<double>(on, "double ");
  on.table.print();
});

}  // namespace
}  // namespace bench
