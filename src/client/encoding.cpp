#include "client/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cstdint>

#include "core/error.h"
#include "core/text.h"
#include "core/utf8.h"

namespace senzing_tune::client {

namespace {

constexpr std::uint32_t kFirstPrivate = 0xF700;

std::string iconv_name(std::string name) {
  if (name == "EUC_JIS_2004") return "EUC-JISX0213";
  if (name.starts_with("WIN")) return "CP" + name.substr(3);
  if (name.starts_with("KOI8")) return "KOI8-" + name.substr(4);
  std::ranges::replace(name, '_', '-');
  return name;
}

std::shared_ptr<void> open_converter(const std::string& to, const std::string& from) {
  iconv_t converter = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return nullptr;
  return {converter, iconv_close};
}

// `mend` takes what cannot be converted from the front of the rest, and gives its replacement.
template <typename Mend>
std::string convert(void* converter, std::string_view rest, const Mend& mend) {
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  if (converter == nullptr || std::ranges::all_of(rest, is_ascii)) return std::string(rest);
  std::string result(4 * rest.size(), '\0');
  char* to = result.data();
  std::size_t room = result.size();
  while (!rest.empty()) {
    char* from = const_cast<char*>(rest.data());
    std::size_t left = rest.size();
    iconv(converter, &from, &left, &to, &room);
    // Some converters hold a character back, in case an accent follows.
    iconv(converter, nullptr, nullptr, &to, &room);
    rest.remove_prefix(rest.size() - left);
    if (rest.empty()) break;
    const std::size_t length = mend(rest).copy(to, room);
    to += length;
    room -= length;
  }
  result.resize(result.size() - room);
  return result;
}

}  // namespace

Encoding::Encoding(std::string_view name) : name_(name) {
  if (name == "UTF8" || name == "SQL_ASCII") return;
  to_utf8_ = open_converter("UTF-8", iconv_name(name_));
  from_utf8_ = open_converter(iconv_name(name_), "UTF-8");
}

std::string Encoding::to_utf8(std::string_view bytes) const {
  return convert(to_utf8_.get(), bytes, [](std::string_view& rest) {
    const std::uint32_t code = kFirstPrivate + static_cast<unsigned char>(rest.front());
    rest.remove_prefix(1);
    return std::string{static_cast<char>(0xE0U | code >> 12U),
                       static_cast<char>(0x80U | (code >> 6U & 0x3FU)),
                       static_cast<char>(0x80U | (code & 0x3FU))};
  });
}

std::string Encoding::from_utf8(std::string_view text) const {
  return convert(from_utf8_.get(), text, [this](std::string_view& rest) {
    constexpr std::string_view kUntranslatableCharacter = "22P05";
    const std::optional<core::Character> first = core::printable_start(rest);
    if (!first || first->code - kFirstPrivate > 0xFF) {
      throw core::Error(kUntranslatableCharacter,
                        {core::concat("a name has a character that encoding ", name_, " lacks")});
    }
    rest.remove_prefix(first->length);
    return std::string(1, static_cast<char>(first->code - kFirstPrivate));
  });
}

}  // namespace senzing_tune::client
