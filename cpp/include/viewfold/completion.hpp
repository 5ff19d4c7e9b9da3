// Shapes with missing landmarks, made whole.
#pragma once

#include "viewfold/gpa.hpp"

namespace viewfold {

/// A copy of `shapes`, (n, landmarks, 2 or 3), with each NaN landmark estimated from the visible
/// ones and from how the other shapes vary. Visible landmarks keep their values, and every shape
/// its place. `transform` names the differences between shapes that are no part of their form.
/// The shapes must meet the conditions of `gpa`.
RealArray complete(const ArrayView& shapes, Transform transform = Transform::similarity);

}  // namespace viewfold
