// TEST and CHECK. They need nothing installed, so the tests cross-compile as the library does.
#pragma once

#include <random>
#include <stdexcept>
#include <string>

#include "viewfold/array.hpp"

namespace viewfold::tests {

bool add_test(const char* name, void (*body)());

template <class Error, class Action>
bool throws(const Action& action, const std::string& words = "") {
  try {
    action();
  } catch (const Error& error) {
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

template <class T = double>
Array<T> random_array(Extents shape, unsigned seed = 0) {
  Array<T> values(std::move(shape));
  std::mt19937_64 random(seed);
  std::normal_distribution<T> normal;
  for (T& value : values) value = normal(random);
  return values;
}

}  // namespace viewfold::tests

#define TEST(name)                                                  \
  void name();                                                      \
  [[maybe_unused]] const bool name##_added = add_test(#name, name); \
  void name()

#define CHECK(...)    \
  if (!(__VA_ARGS__)) \
  throw std::logic_error(__FILE__ ":" + std::to_string(__LINE__) + ": " #__VA_ARGS__)
