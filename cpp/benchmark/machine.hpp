// Loops that do nothing but multiply-add, or read memory.
#pragma once

#include <cstdint>

/// Runs independent multiply-adds on the processor's widest vectors, and returns how many.
template <class T>
double multiply_adds(std::int64_t rounds);

/// Reads `count` numbers, a multiple of 64.
void read_all(const double* values, std::int64_t count);
