// Causal multi-head attention, with no loop over sequences or heads. attention.py is the same in NumPy.
#include <cmath>
#include <cstdio>
#include <weft/weft.hpp>

using namespace weft;

int main() try {
  constexpr int sequences = 3, tokens = 20, heads = 4, features = 8, width = heads * features;
  const auto waves = [](int height, float rate) {
    return matrix<float>(sin(rate * as_col(views::iota(height) + 1) * as_row(views::iota(width) + 1)));
  };
  const matrix<float> x = waves(sequences * tokens, 0.05F);
  const matrix<float> q = matmul(x, waves(width, 0.1F)), k = matmul(x, waves(width, 0.2F)),
                      v = matmul(x, waves(width, 0.3F));

  // Each block is one head of one sequence.
  const auto by_head = [](auto& m) { return batch(m, tokens, features); };
  const matrix<float> scores = matmul(by_head(q), views::transpose(by_head(k)));
  const auto is_past = as_row(views::iota(tokens)) <= as_col(views::iota(scores.rows()) % tokens);
  const matrix<float> weights = softmax(rows(where(is_past, scores / std::sqrt(1.0F * features), -infinity<float>)));
  matrix<float> out(sequences * tokens, width);
  matmul(batch(weights, tokens, tokens), by_head(v), by_head(out));

  std::printf("Mean size %.3f; the last token's heads start with", mean(abs(out)));
  for (const float first : to_host(views::slice(views::row(out, out.rows() - 1), {0, width, features})))
    std::printf(" %.3f", first);
  std::printf("\n");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
