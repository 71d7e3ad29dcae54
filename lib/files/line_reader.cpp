#include "line_reader.hpp"

#include <algorithm>
#include <cstring>

namespace weft::detail::files {
namespace {

constexpr std::size_t longest_line = std::size_t{1} << 20;

constexpr auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
constexpr auto is_space = [](char c) { return c == ' ' || c == '\t'; };
constexpr auto ends_word = [](char c) { return c <= ' ' && (is_space(c) || is_line_end(c)); };

/// The length of `text` through the line end that is at `end`, if the text does not end first.
std::size_t through_line_end(std::string_view text, std::size_t end) {
  return std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size());
}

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

// The buffer always holds the longest line allowed and its CRLF, so no line is split between reads.
void line_reader::refill() {
  if (is_part_ || unread_.size() >= longest_line + 2 || file_->remaining() == 0) return;
  const std::size_t held = unread_.size();
  const std::size_t more = std::min<std::uint64_t>(4 * longest_line, file_->remaining());
  if (held > 0) std::memmove(buffer_.data(), unread_.data(), held);
  buffer_.resize(std::max(buffer_.size(), held + more));
  file_->read(buffer_.data() + held, more);
  unread_ = {buffer_.data(), held + more};
}

void line_reader::take_line() {
  refill();
  ++line_;
  text_ = unread_.substr(0, split_words(unread_.substr(0, longest_line + 1)));
  if (text_.size() > longest_line) fail("the line is longer than 1 MiB");
  unread_.remove_prefix(through_line_end(unread_, text_.size()));
}

void line_reader::take_text(std::string& to) {
  constexpr std::size_t usual_size = longest_line / 4;
  refill();
  text_ = {};
  // Lines that end within the usual size, or else one longer line.
  const std::size_t last_end = unread_.substr(0, usual_size).find_last_of("\r\n");
  const std::size_t end =
      last_end != std::string_view::npos ? last_end : std::min(unread_.find_first_of("\r\n"), unread_.size());
  to = unread_.substr(0, through_line_end(unread_, end));
  unread_.remove_prefix(to.size());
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
