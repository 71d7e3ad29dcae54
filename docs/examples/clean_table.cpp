// Cleans a table in which NaN is a gap: drops the columns and rows that are mostly gaps, fills the other gaps with
// their column's median, and clamps outliers. clean_table.py is the same in NumPy. Usage: clean_table [table.npy |
// table.mtx]. With no file, it makes one.
#include <cstdio>
#include <weft/weft.hpp>

using namespace weft;

int main(int argc, char** argv) try {
  const auto cells = as_matrix(views::iota(2500), 500, 5);
  matrix<double> table = argc > 1 ? load<double>(argv[1]) : where(cells * cells % 23 < 4, NAN, 1 / sin(cells + 1));

  table = copy_if(cols(table), 2 * count_if(cols(isnan(table))) <= table.rows());
  table = copy_if(rows(table), 2 * count_if(rows(isnan(table))) <= table.cols());
  const auto gaps = count_if(isnan(table));
  for (int j = 0; j < table.cols(); ++j) {
    const auto column = views::col(table, j);
    copy(where(isnan(column), median(copy_if(column, !isnan(column))), column), column);
  }
  const auto low = quantile(cols(table), 0.01), high = quantile(cols(table), 0.99);
  const auto outliers = count_if(table < as_row(low) || table > as_row(high));
  table = clamp(table, as_row(low), as_row(high));

  std::printf("Kept %ldx%ld, filled %ld and clamped %ld\n", table.rows(), table.cols(), gaps, outliers);
  for (const double spread : to_host(sqrt(variance(cols(table), 1)))) std::printf("Deviation %.3f\n", spread);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
