// The paper's baseline: a shape model learned from 2-D shapes alone.
#pragma once

#include "viewfold/shape_model.hpp"

namespace viewfold {

/// Affine GPA in data space, then PCA of what it leaves. `shapes` is (n, landmarks, 2). Landmarks
/// that are NaN are first estimated as by complete(shapes, Transform::affine).
ShapeModel sgpa_pca(const ArrayView& shapes, const ModelOptions& options = {});

}  // namespace viewfold
