#pragma once

#include "shapes/alignment/specimens.hpp"
#include "viewfold/gpa.hpp"

namespace viewfold {

namespace alignment {

/// All that it takes to fit further shapes.
struct Aligner {
  /// Rejects options that do not suit the shapes. The reference is left to be found.
  Aligner(const GpaOptions& options, Index landmarks, Index dims);

  Transform transform;
  Space space;
  std::optional<bool> reflection;
  Array<double> weights;  // (landmarks)
  std::vector<std::string> names;
  Array<double> reference;  // (landmarks, dims)

  Method method() const;
  Weights weight_row() const { return Weights::Map(weights.data(), weights.size()); }
  Axes axes() const { return reference.matrix().transpose(); }

  /// Checks shapes (..., landmarks, dims) that are to be placed.
  Specimens queries(const ArrayView& shapes) const;
  AlignedShapes place(const Specimens& specimens) const;

  void write_to(ModelFile& file) const;
  static Aligner read_from(const ModelFile& file);
};

}  // namespace alignment

struct Alignment::State {
  alignment::Aligner aligner;
  AlignedShapes shapes;
  bool has_gaps, converged;
  Index iterations;
};

struct ShapePCA::State {
  alignment::Aligner aligner;
  Array<double> mean;  // of the tangent vectors, (landmarks, dims)
  Array<double> components, variances;
  double total_variance;
  Array<double> scores;
};

}  // namespace viewfold
