#include "kernels/kinematics.hpp"

#include <cmath>

#include "motion/limits.hpp"
#include "support/checks.hpp"
#include "support/dispatch.hpp"
#include "support/parallel.hpp"
#include "viewfold/motion.hpp"

namespace viewfold {
namespace {

using kernels::Move;

/// Checks the skeleton and lists its moves, without those that change nothing.
std::vector<Move> moves_of(const std::vector<Joint>& joints, Index columns) {
  std::vector<Move> moves;
  const Joint still;
  for (Index j = 0; j < static_cast<Index>(joints.size()); ++j) {
    const Joint& joint = joints[j];
    const auto add_fixed = [&](Move::Kind kind, const auto& values, const auto& identity) {
      for (const double value : values) {
        if (!std::isfinite(value)) reject("joints[", j, "] holds ", value, "; it must be finite");
      }
      if (values != identity) moves.push_back({kind, 0, 0, values.data()});
    };
    const auto add_channels = [&](Move::Kind kind, const std::vector<Channel>& channels) {
      for (const auto& [column, axis] : channels) {
        if (column < 0 || column >= columns || axis < 0 || axis > 2) {
          reject("joints[", j, "] has a channel with column ", column, " and axis ", axis,
                 "; the column must be in [0, ", columns, ") and the axis 0, 1 or 2");
        }
        moves.push_back({kind, axis, column, nullptr});
      }
    };
    if (joint.parent < -1 || joint.parent >= j) {
      reject("joints[", j, "].parent is ", joint.parent, "; it must be an earlier joint, or -1");
    }
    if (joint.parent != j - 1) moves.push_back({Move::resume, 0, joint.parent, nullptr});
    add_fixed(Move::translate, joint.offset, still.offset);
    add_channels(Move::shift, joint.shifts);
    add_fixed(Move::rotate, joint.orientation, still.orientation);
    add_channels(Move::turn, joint.turns);
    add_fixed(Move::translate, joint.bone, still.bone);
    moves.push_back({Move::emit, 0, j, nullptr});
  }
  return moves;
}

}  // namespace

Array<double> forward_kinematics(const std::vector<Joint>& joints, const ArrayView& motion,
                                 AngleUnit unit) {
  if (motion.ndim() != 2) reject("motion must be (frames, channels); got ", motion.shape());
  const Index count = static_cast<Index>(joints.size()), columns = motion.cols();
  const std::vector<Move> moves = moves_of(joints, columns);
  const double quarter_turn = unit == AngleUnit::degrees ? 90 : std::acos(0.0);

  Array<double> positions({motion.rows(), count, 3});
  const Index grain = round_up(grain_for(60 * (columns + count)), 8);
  parallel_chunks(motion.rows(), grain, [&](Index begin, Index end) {
    const Array<double> rows = motion.slice(begin, end).copy<double>();
    for (Index i = 0; i < rows.size(); ++i) {
      if (std::abs(rows[i]) > kLargestChannel) {
        reject("motion[", begin + i / columns, ", ", i % columns, "] is ", rows[i],
               "; its magnitude must be at most ", kLargestChannel);
      }
    }
    Array<double> workspace({count, kernels::kWorkspacePerJoint});
    with_isa([&](auto isa) {
      kernels::Kinematics<isa>::run(moves.data(), static_cast<Index>(moves.size()), rows.data(),
                                    end - begin, columns, quarter_turn, count, workspace.data(),
                                    positions.row(begin));
    });
  });
  return positions;
}

}  // namespace viewfold
