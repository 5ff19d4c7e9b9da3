// ModelFile's checked access to its fields.
#include <algorithm>

#include "support/checks.hpp"
#include "viewfold/model_file.hpp"

namespace viewfold {

void ModelFile::corrupt(std::string_view reason) const { reject(source_, " is corrupt: ", reason); }

void ModelFile::require_kind(std::string_view kind) const {
  if (kind != kind_) reject(source_, " holds a ", kind_, ", not a ", kind);
}

void ModelFile::put(const std::string& name, const RealArray& values) {
  values.visit([&](const auto& array) { put(name, array); });
}

void ModelFile::put_number(const std::string& name, double value) {
  put(name, Array<double>({}, value));
}

void ModelFile::put_integer(const std::string& name, Index value) {
  put(name, Array<Index>({}, value));
}

void ModelFile::put_texts(const std::string& name, std::vector<std::string> texts) {
  fields_[name] = std::move(texts);
}

template <class Value>
const Value& ModelFile::field(const std::string& name) const {
  const auto found = fields_.find(name);
  if (found == fields_.end()) corrupt(concatenate("it lacks the field '", name, "'"));
  const Value* value = std::get_if<Value>(&found->second);
  if (value == nullptr) corrupt(concatenate("the field '", name, "' has the wrong type"));
  return *value;
}

template <class T>
const Array<T>& ModelFile::shaped(const std::string& name, const Extents& shape) const {
  const auto& values = field<Array<T>>(name);
  if (!std::equal(shape.begin(), shape.end(), values.shape().begin(), values.shape().end(),
                  [](Index wanted, Index found) { return wanted == kAny || wanted == found; })) {
    corrupt(concatenate("the field '", name, "' cannot have the shape ", values.shape()));
  }
  return values;
}

template <class T>
const Array<T>& ModelFile::array(const std::string& name, const Extents& shape) const {
  const Array<T>& values = shaped<T>(name, shape);
  require_finite(values, concatenate(source_, " is corrupt: ", name));
  return values;
}

template const Array<float>& ModelFile::array(const std::string&, const Extents&) const;
template const Array<double>& ModelFile::array(const std::string&, const Extents&) const;

RealArray ModelFile::real_array(const std::string& name, const Extents& shape) const {
  if (has(name) && std::holds_alternative<Array<float>>(fields_.at(name))) {
    return array<float>(name, shape);
  }
  return array<double>(name, shape);
}

const Array<Index>& ModelFile::integers(const std::string& name, const Extents& shape, Index least,
                                        Index most) const {
  const Array<Index>& values = shaped<Index>(name, shape);
  for (const Index value : values) {
    if (value < least || value > most) {
      corrupt(
          concatenate("the field '", name, "' holds ", value, ", outside ", least, " to ", most));
    }
  }
  return values;
}

const std::vector<std::string>& ModelFile::texts(const std::string& name) const {
  return field<std::vector<std::string>>(name);
}

}  // namespace viewfold
