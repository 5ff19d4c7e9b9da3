// Minimises an alignment's cost over the reference, with every transform at its best.
#pragma once

#include "shapes/alignment/specimens.hpp"

namespace viewfold::alignment {

/// The cost at one reference, up to a constant and a factor, and the ways down from it.
struct Slope {
  double cost;
  Axes gradient;
  Axes step;  // of alternating least squares: to the best reference for the present transforms
};

Slope slope_at(const Axes& reference, const Survey& survey, const Specimens& specimens,
               Method method);

inline Slope slope_at(const Axes& reference, const Specimens& specimens, Method method) {
  return slope_at(reference, specimens.survey(reference, method), specimens, method);
}

struct Solution {
  Axes reference;  // in whatever frame the solver ended
  bool converged = true;
  Index iterations = 0;
  kernels::FitTotals totals{};  // of the last pass
};

/// Not for Fit::affine_reference, which has a closed form.
Solution refine(Axes start, const Specimens& specimens, Method method, double tolerance,
                Index max_iterations);

}  // namespace viewfold::alignment
