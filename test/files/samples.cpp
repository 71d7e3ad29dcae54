// Saves samples of every element type in both formats, each beside its raw bytes, for open_in_python.py.
// Usage: weft_samples <folder>
#include <cuda/std/complex>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>
#include <string>
#include <vector>
#include <weft/algorithms/copy.hpp>
#include <weft/containers/files.hpp>
#include <weft/views/submatrix.hpp>

namespace {

/// Zero, the words with all but the top bit, only the top bit, only the lowest and all bits set, and then random bits.
std::vector<unsigned char> sample_bytes(std::size_t count, std::size_t size) {
  std::mt19937 random(1);
  std::vector<unsigned char> bytes;
  for (std::size_t n = 0; n < count; ++n) {
    for (std::size_t i = 0; i < size; ++i) {
      const bool top = i + 1 == size;
      const int special[] = {0, top ? 0x7f : 0xff, top ? 0x80 : 0, i == 0 ? 1 : 0, 0xff};
      bytes.push_back(n < 5 ? static_cast<unsigned char>(special[n]) : static_cast<unsigned char>(random()));
    }
  }
  return bytes;
}

template <class T>
void save_samples(const std::filesystem::path& folder, const std::string& type) {
  for (const auto& [rows, cols] : {std::pair(13, 17), {1, 9}, {0, 3}, {3, 0}}) {
    auto bytes = sample_bytes(static_cast<std::size_t>(rows) * static_cast<std::size_t>(cols), sizeof(T));
    if (std::is_same_v<T, bool>) {
      for (unsigned char& byte : bytes) byte &= 1;
    }
    weft::matrix<T> m(rows, cols, weft::uninitialized);
    weft::detail::upload(m.data(), bytes.data(), bytes.size());

    const std::string stem = folder / (type + "-" + std::to_string(rows) + "-" + std::to_string(cols));
    std::ofstream(stem + ".raw", std::ios::binary) << std::string(bytes.begin(), bytes.end());
    for (const char* format : {".npy", ".mtx"}) {
      rows == 1 ? weft::save(stem + format, weft::views::row(m, 0)) : weft::save(stem + format, m);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: weft_samples <folder>");
  if (!weft::device_available()) return 77;
  const std::filesystem::path folder = argv[1];
  std::filesystem::create_directories(folder);
  save_samples<bool>(folder, "bool");
  save_samples<std::int8_t>(folder, "int8");
  save_samples<std::int16_t>(folder, "int16");
  save_samples<std::int32_t>(folder, "int32");
  save_samples<std::int64_t>(folder, "int64");
  save_samples<std::uint8_t>(folder, "uint8");
  save_samples<std::uint16_t>(folder, "uint16");
  save_samples<std::uint32_t>(folder, "uint32");
  save_samples<std::uint64_t>(folder, "uint64");
  save_samples<__half>(folder, "float16");
  save_samples<__nv_bfloat16>(folder, "bfloat16");
  save_samples<float>(folder, "float32");
  save_samples<double>(folder, "float64");
  save_samples<cuda::std::complex<float>>(folder, "complex64");
  save_samples<cuda::std::complex<double>>(folder, "complex128");
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
