// Forward kinematics, with one frame of the motion in each vector lane.
#pragma once

#include "kernels/isa.hpp"

namespace viewfold::kernels {

/// One move of the current coordinate frame. A skeleton is a flat list of them.
struct Move {
  enum Kind { resume, shift, turn, translate, rotate, emit } kind;
  int axis;                 // shift, turn
  Index index;              // resume, emit: a joint; shift, turn: a column of the motion
  const double* constants;  // translate: 3; rotate: 9, row-major
};

/// Doubles of workspace for each joint: a 3 × 4 frame in the widest vectors.
inline constexpr Index kWorkspacePerJoint = 12 * 8;

template <Isa>
struct Kinematics {
  /// Runs the moves on each row of `motion` and writes (frames, joints, 3) positions.
  static void run(const Move* moves, Index move_count, const double* motion, Index frames,
                  Index channels, double quarter_turn, Index joints, double* workspace,
                  double* positions);
};

}  // namespace viewfold::kernels
