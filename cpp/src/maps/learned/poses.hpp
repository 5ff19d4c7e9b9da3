// Poses as points of a Euclidean space without seams or sign ambiguity: unit vectors for
// directions, (cos, sin) for angles, and q q^T for the rotation with quaternion q.
#pragma once

#include "viewfold/learned_map.hpp"

namespace viewfold::learned {

/// Rejects samples whose shape is not that of directions or rotations, if they are to be either.
void check_pose_shape(const ArrayView& poses, Target kind, std::string_view name);

class Poses {
 public:
  /// Rejects a Y whose samples, already known to be finite, are not poses of that kind.
  Poses(const ArrayView& Y, Target kind, bool degrees);

  Target kind() const { return kind_; }
  bool degrees() const { return degrees_; }
  bool is_euclidean() const { return kind_ == Target::euclidean; }
  Index embedded_width() const;

  Array<double> embed(const ArrayView& poses) const;
  /// The nearest pose to each point, as (points, numbers in a sample of Y).
  Array<double> nearest_poses(Array<double> points) const;
  /// The nearest embedded pose to each point.
  Array<double> project(Array<double> points) const;
  /// The angle between two embedded poses that lie `chord` apart.
  double separation(double chord) const;

 private:
  double half_turn() const;

  Target kind_;
  bool degrees_;
  Index width_;
  bool has_negative_ = false;  // angles come back around zero, or else within one turn above it
};

}  // namespace viewfold::learned
