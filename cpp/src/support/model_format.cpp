// ModelFile's bytes, as docs/saving.md describes them.
#include <algorithm>
#include <streambuf>

#include "support/checks.hpp"
#include "support/crc32.hpp"
#include "viewfold/model_file.hpp"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "model files are little-endian");

namespace viewfold {
namespace {

using Texts = std::vector<std::string>;

constexpr std::string_view kMagic = "VIEWFOLD";
constexpr std::uint64_t kMostAxes = 64;

class Writer {
 public:
  explicit Writer(std::streambuf& out) : out_(out) {}

  void bytes(const void* data, std::size_t size) {
    const auto count = static_cast<std::streamsize>(size);
    if (count > 0 && out_.sputn(static_cast<const char*>(data), count) != count) {
      throw std::system_error(errno, std::generic_category());
    }
    crc_ = crc32(crc_, data, size);
  }
  void word(std::uint32_t value) { bytes(&value, sizeof value); }
  void count(std::uint64_t value) { bytes(&value, sizeof value); }
  void checksum() { word(crc_); }

  void value(const std::string& text) {
    count(text.size());
    bytes(text.data(), text.size());
  }
  void value(const Texts& texts) {
    count(texts.size());
    for (const std::string& text : texts) value(text);
  }
  template <class T>
  void value(const Array<T>& array) {
    count(array.ndim());
    for (const Index extent : array.shape()) count(extent);
    bytes(array.data(), array.size() * sizeof(T));
  }

 private:
  std::streambuf& out_;
  std::uint32_t crc_ = 0;
};

/// Checks each size against the bytes that are left before it allocates anything.
class Reader {
 public:
  Reader(std::streambuf& in, std::uint64_t size, const ModelFile& file)
      : in_(in), left_(size), file_(file) {}

  void bytes(void* data, std::uint64_t size) {
    const auto wanted = static_cast<std::streamsize>(size);
    require(size, 1);
    if (size > 0 && in_.sgetn(static_cast<char*>(data), wanted) != wanted) truncated();
    left_ -= size;
    crc_ = crc32(crc_, data, size);
  }
  template <class Number>
  Number number() {
    Number value;
    bytes(&value, sizeof value);
    return value;
  }
  /// The number of items that follow, each of at least `item_bytes`.
  std::uint64_t count(std::uint64_t item_bytes) {
    return require(number<std::uint64_t>(), item_bytes);
  }
  void checksum() {
    const std::uint32_t expected = crc_;
    if (number<std::uint32_t>() != expected) file_.corrupt("its checksum does not match");
    if (left_ > 0) file_.corrupt("bytes follow its end");
  }

  std::string text() {
    std::string text(count(1), '\0');
    bytes(text.data(), text.size());
    return text;
  }
  Texts texts() {
    Texts texts(count(8));
    for (std::string& item : texts) item = text();
    return texts;
  }
  template <class T>
  Array<T> array() {
    const std::uint64_t axes = count(8);
    if (axes > kMostAxes) file_.corrupt("an array has too many axes");
    Extents shape(axes);
    // An empty array takes no bytes, so only this bound limits its other extents.
    double nonzero = 1;
    for (Index& extent : shape) {
      extent = number<Index>();
      nonzero *= static_cast<double>(std::max<Index>(extent, 1));
      if (extent < 0 || nonzero > 0x1p48) file_.corrupt("an array has an impossible shape");
    }
    require(detail::element_count(shape), sizeof(T));
    Array<T> array(std::move(shape));
    bytes(array.data(), array.size() * sizeof(T));
    return array;
  }

 private:
  [[noreturn]] void truncated() const { file_.corrupt("it ends early, so it may be truncated"); }
  std::uint64_t require(std::uint64_t count, std::uint64_t item_bytes) const {
    if (count > left_ / item_bytes) truncated();
    return count;
  }

  std::streambuf& in_;
  std::uint64_t left_;
  const ModelFile& file_;
  std::uint32_t crc_ = 0;
};

}  // namespace

void ModelFile::encode(std::streambuf& out) const {
  Writer writer(out);
  writer.bytes(kMagic.data(), kMagic.size());
  writer.word(kVersion);
  writer.value(kind_);
  writer.count(fields_.size());
  for (const auto& [name, field] : fields_) {
    writer.value(name);
    writer.word(static_cast<std::uint32_t>(field.index()));
    std::visit([&](const auto& value) { writer.value(value); }, field);
  }
  writer.checksum();
}

ModelFile ModelFile::decode(std::streambuf& in, std::uint64_t size, std::string source) {
  ModelFile file("");
  file.source_ = std::move(source);
  Reader reader(in, size, file);
  std::string magic(std::min<std::uint64_t>(size, kMagic.size()), '\0');
  reader.bytes(magic.data(), magic.size());
  if (magic != kMagic.substr(0, magic.size())) reject(file.source_, " is not a viewfold file");
  const auto version = reader.number<std::uint32_t>();
  if (version == 0) file.corrupt("its format version is 0");
  if (version > kVersion) {
    reject(file.source_, " has format version ", version, ", and this viewfold reads up to ",
           kVersion, "; upgrade viewfold to open it");
  }
  file.kind_ = reader.text();
  for (std::uint64_t left = reader.count(20); left > 0; --left) {
    Field& field = file.fields_[reader.text()];
    switch (reader.number<std::uint32_t>()) {
      case 0:
        field = reader.array<double>();
        break;
      case 1:
        field = reader.array<float>();
        break;
      case 2:
        field = reader.array<Index>();
        break;
      case 3:
        field = reader.texts();
        break;
      default:
        file.corrupt("a field has an unknown type");
    }
  }
  reader.checksum();
  return file;
}

}  // namespace viewfold
