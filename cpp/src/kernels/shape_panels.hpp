// Second moments of shapes. A slab of the data is centred and widened to double on its way into
// panels that stay in cache, and the panels' products with each other are added up.
#pragma once

#include "kernels/isa.hpp"

namespace viewfold::kernels {

/// A whole number of 2-D points, of 3-D points, and of tiles in every instruction set.
inline constexpr Index kPanelColumns = 24;

/// A matrix cut into panels of columns.
struct Panels {
  double* data;
  Index rows, cols, row_step, panel_step;
};

/// Memory to bring into cache while the processor is busy multiplying.
struct Upcoming {
  std::uintptr_t begin = 0, end = 0;
};

template <Isa, class T>
struct ShapePacking {
  /// One row for each shape: its other landmarks minus its first, then a 1. `out` has
  /// dims * (landmarks - 1) + 1 columns. Returns the sum of the first landmarks' squared norms.
  static double by_shape(const T* shapes, Index dims, Panels out);

  /// One row for each landmark, and `dims` columns for each shape: the landmark minus the shape's
  /// centroid. Shapes lie `shape_step` apart.
  static void by_landmark(const T* shapes, Index shape_step, Index dims, const double* centroids,
                          Panels out);

  /// One shape's centroid (dims), and the sum of its centred landmarks' outer products.
  static void measure(const T* shape, Index landmarks, Index dims, double* centroid,
                      double* scatter);
};

template <Isa>
struct PanelProducts {
  /// Adds to `out` the rows of slab^T slab that belong to panels [first, last), up to the diagonal
  /// and a little past it. `out_step` is a multiple of kMostLanes.
  static void add_lower(Panels slab, Index first, Index last, double* out, Index out_step,
                        Upcoming upcoming);
};

}  // namespace viewfold::kernels
