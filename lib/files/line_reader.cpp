#include "line_reader.hpp"

#include <algorithm>

namespace weft::detail::files {
namespace {

constexpr std::size_t longest_line = std::size_t{1} << 20;

constexpr auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
constexpr auto is_space = [](char c) { return c == ' ' || c == '\t'; };
constexpr auto ends_word = [](char c) { return c <= ' ' && (is_space(c) || is_line_end(c)); };

}  // namespace

line_reader::line_reader(input_file& file) : file_(&file) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (file.starts_with(byte_order_mark)) file.read(byte_order_mark.size());
}

bool line_reader::next() {
  words_.clear();
  while (words_.empty() && remaining() != 0) take_line();
  return !words_.empty();
}

void line_reader::drop_comment(char mark) {
  const std::size_t comment = text_.find(mark);
  if (comment == std::string_view::npos) return;
  words_.clear();
  split_words(text_.substr(0, comment));
}

void line_reader::take_line() {
  // The buffer always holds the longest line allowed and its CRLF, so no line is split between reads.
  if (buffer_.size() - consumed_ < longest_line + 2 && file_->remaining() != 0) {
    buffer_.erase(0, consumed_);
    consumed_ = 0;
    const std::size_t held = buffer_.size();
    buffer_.resize(held + std::min<std::uint64_t>(2 * longest_line, file_->remaining()));
    file_->read(buffer_.data() + held, buffer_.size() - held);
  }
  ++line_;
  const std::string_view rest = std::string_view(buffer_).substr(consumed_);
  text_ = rest.substr(0, split_words(rest.substr(0, longest_line + 1)));
  if (text_.size() > longest_line) fail("the line is longer than 1 MiB");
  const std::size_t line_end = rest.substr(text_.size()).starts_with("\r\n") ? 2 : 1;
  consumed_ += std::min(text_.size() + line_end, rest.size());
}

std::size_t line_reader::split_words(std::string_view text) {
  const auto* first = std::ranges::find_if_not(text, is_space);
  while (first != text.end() && !is_line_end(*first)) {
    const auto* const last = std::find_if(first, text.end(), ends_word);
    words_.emplace_back(first, last);
    first = std::find_if_not(last, text.end(), is_space);
  }
  return static_cast<std::size_t>(first - text.begin());
}

void line_reader::fail(const std::string& cause) const {
  // Text copied from a web page has these, and an editor shows them as spaces.
  const bool no_break_space = text_.find("\xc2\xa0") != std::string_view::npos;
  file_->fail_at_line(
      std::max<std::uint64_t>(line_, 1),
      cause + (no_break_space ? "; the line has no-break spaces, so replace them with plain ones" : ""));
}

}  // namespace weft::detail::files
