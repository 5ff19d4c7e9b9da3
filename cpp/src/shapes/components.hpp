// From a projected moment to finished components: how many, orthonormal, and with fixed signs.
#pragma once

#include "shapes/projected_moment.hpp"
#include "viewfold/component_count.hpp"

namespace viewfold {

struct Components {
  Eigenpairs pairs;  // those asked for, then the spare ones
  Index kept = 0;    // how many were asked for
  double total = 0;  // the trace of the residual
};

/// The count to choose a route by. A share may take several searches, each for more components.
Index costed_count(ComponentCount wanted);

/// The leading landmark_pairs, orthonormal and centred to rounding.
Eigenpairs landmark_components(ProjectedMoment& moment, Index count);

/// The eigenpairs of the residual that ProjectedMoment::set_residual describes, and up to `spare`
/// more after them.
Components residual_components(ProjectedMoment& moment, const Eigenpairs& removed, bool about_mean,
                               ComponentCount wanted, Index spare);

/// All eigenpairs of the part of the residual that comes from the mean shape.
Components mean_components(ProjectedMoment& moment, const Eigenpairs& removed);

}  // namespace viewfold
