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

  /// The specimens have passed require_usable.
  AlignedShapes place(const Specimens& specimens) const;
  /// Checks and places a batch (n, landmarks, dims).
  AlignedShapes place(const ArrayView& batch) const;

  void write_to(ModelFile& file) const;
  static Aligner read_from(const ModelFile& file);
};

}  // namespace alignment

struct Alignment::State {
  alignment::Aligner aligner;
  AlignedShapes shapes;
  bool converged;
  Index iterations;
};

}  // namespace viewfold
