// The one file format for every saved result: a kind and named, typed arrays. Loading runs no code.
// docs/saving.md gives the bytes.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "viewfold/array.hpp"

namespace viewfold {

/// A file's contents. Reading a damaged or newer file, or asking for a field that is absent or of
/// another type or shape, throws std::invalid_argument. Failed I/O throws
/// std::filesystem::filesystem_error.
class ModelFile {
 public:
  static constexpr std::uint32_t kVersion = 1;
  /// In an expected shape, stands for any extent.
  static constexpr Index kAny = -1;

  explicit ModelFile(std::string kind) : kind_(std::move(kind)) {}
  static ModelFile read(const std::filesystem::path& path);
  static ModelFile from_bytes(std::string_view bytes);

  /// Atomic: `path` holds either its old contents or the whole new file.
  void write(const std::filesystem::path& path) const;
  std::string to_bytes() const;

  /// The name of the class that was saved.
  const std::string& kind() const { return kind_; }
  void require_kind(std::string_view kind) const;
  bool has(const std::string& name) const { return fields_.count(name) > 0; }

  /// T is float, double or Index.
  template <class T>
  void put(const std::string& name, Array<T> values) {
    fields_[name] = std::move(values);
  }
  void put(const std::string& name, const RealArray& values);
  void put_number(const std::string& name, double value);
  void put_integer(const std::string& name, Index value);
  void put_texts(const std::string& name, std::vector<std::string> texts);

  /// A float or double array of the given shape, all finite.
  template <class T>
  const Array<T>& array(const std::string& name, const Extents& shape) const;
  /// The same, in whichever of the two precisions was saved.
  RealArray real_array(const std::string& name, const Extents& shape) const;
  /// An integer array of the given shape, all within [least, most].
  const Array<Index>& integers(const std::string& name, const Extents& shape, Index least,
                               Index most) const;
  double number(const std::string& name) const { return array<double>(name, {})[0]; }
  Index integer(const std::string& name, Index least, Index most) const {
    return integers(name, {}, least, most)[0];
  }
  const std::vector<std::string>& texts(const std::string& name) const;

  /// Refuses the file, for fields that contradict each other.
  [[noreturn]] void corrupt(std::string_view reason) const;

 private:
  // The order of the alternatives is their type code in the file.
  using Field = std::variant<Array<double>, Array<float>, Array<Index>, std::vector<std::string>>;

  template <class Value>
  const Value& field(const std::string& name) const;
  template <class T>
  const Array<T>& shaped(const std::string& name, const Extents& shape) const;
  void encode(std::streambuf& out) const;
  static ModelFile decode(std::streambuf& in, std::uint64_t size, std::string source);

  std::string kind_;
  std::string source_ = "the saved model";
  std::map<std::string, Field> fields_;
};

/// Gives `save` to a class that has `ModelFile to_file() const` and `static from_file(ModelFile)`.
template <class Result>
class Saveable {
 public:
  void save(const std::filesystem::path& path) const {
    static_cast<const Result&>(*this).to_file().write(path);
  }
};

/// Opens a saved result, as in load<ShapeModel>(path).
template <class Result>
Result load(const std::filesystem::path& path) {
  return Result::from_file(ModelFile::read(path));
}

}  // namespace viewfold
