// Softmax regression by gradient descent. regression.py is the same in NumPy.
// Usage: regression [points.npy], with a label from 0 for each row in points_labels.npy. With no file, it makes some.
#include <cstdio>
#include <filesystem>
#include <weft/weft.hpp>

using namespace weft;

int main(int argc, char** argv) try {
  matrix<float> x = argc > 1 ? load<float>(argv[1]) : sin(as_col(views::iota(600)) * as_row(views::iota(4) + 1));
  vector<int> labels(argmax(rows(x)));
  if (argc > 1) labels = views::flatten(load<int>(std::filesystem::path(argv[1]).replace_extension() += "_labels.npy"));
  if (!all_of(isfinite(x))) throw value_error("regression: the points must be finite");

  x = (x - as_row(mean(cols(x)))) / as_row(sqrt(variance(cols(x))) + 1e-6F);
  const matrix<float> wanted = as_col(labels) == as_row(views::iota(max(labels) + 1));
  matrix<float> w(x.cols(), wanted.cols());
  vector<float> bias(wanted.cols());
  for (int step = 0; step < 200; ++step) {
    const matrix<float> errors = softmax(rows(matmul(x, w) + as_row(bias))) - wanted;
    w -= matmul(views::transpose(x), errors) / x.rows();
    bias -= mean(cols(errors));
  }
  const auto chances = softmax(rows(matmul(x, w) + as_row(bias)));
  std::printf("Loss %.3f, with %ld of %ld right\n", -mean(log(views::take(rows(chances), labels))),
              count_if(argmax(rows(chances)) == labels), x.rows());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
