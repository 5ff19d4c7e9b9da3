// Runs every test, or those whose name contains the first argument.
#include <iostream>
#include <map>

#include "check.hpp"

namespace {

std::map<std::string, void (*)()>& registry() {
  static std::map<std::string, void (*)()> tests;
  return tests;
}

}  // namespace

bool viewfold::tests::add_test(const char* name, void (*body)()) {
  return registry().emplace(name, body).second;
}

int main(int count, char** arguments) {
  int passed = 0, failed = 0;
  for (const auto& [name, body] : registry()) {
    if (count > 1 && name.find(arguments[1]) == std::string::npos) continue;
    try {
      body();
      ++passed;
    } catch (const std::exception& error) {
      std::cout << name << ": " << error.what() << '\n';
      ++failed;
    }
  }
  std::cout << passed << " passed, " << failed << " failed\n";
  return failed > 0 || passed == 0;
}
