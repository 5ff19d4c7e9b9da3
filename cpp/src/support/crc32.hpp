#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace viewfold {

/// Continues the CRC-32 of zlib and PNG over more bytes, sixteen at a time. Start from 0.
inline std::uint32_t crc32(std::uint32_t crc, const void* data, std::size_t size) {
  // tables[k][b] is the remainder of the byte b followed by k zero bytes.
  static constexpr auto tables = [] {
    std::array<std::array<std::uint32_t, 256>, 16> remainders{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t value = byte;
      for (auto& table : remainders) {
        for (int bit = 0; bit < 8; ++bit) value = (value >> 1) ^ (value & 1 ? 0xedb88320 : 0);
        table[byte] = value;
      }
    }
    return remainders;
  }();
  const auto* bytes = static_cast<const unsigned char*>(data);
  crc = ~crc;
  for (; size >= 16; size -= 16, bytes += 16) {
    std::uint32_t next = 0;
    for (int i = 4; i < 16; ++i) next ^= tables[15 - i][bytes[i]];
    for (int i = 0; i < 4; ++i) next ^= tables[15 - i][bytes[i] ^ ((crc >> 8 * i) & 0xff)];
    crc = next;
  }
  for (; size > 0; --size) crc = (crc >> 8) ^ tables[0][(crc ^ *bytes++) & 0xff];
  return ~crc;
}

}  // namespace viewfold
