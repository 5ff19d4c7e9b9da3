#include "kernels/kinematics.hpp"

#include "kernels/simd.hpp"

namespace viewfold::kernels {
namespace {

using V = Vec<double>;
constexpr int kWidth = kLanes<double>;

/// The three axes and the origin, each in world coordinates.
struct Frame {
  V axes[3][3], origin[3];
};
static_assert(sizeof(Frame) <= kWorkspacePerJoint * sizeof(double));

/// The Taylor series of cos x (first = 1) or sin x / x (first = 2): exact to rounding up to π/4.
template <int first>
VIEWFOLD_INLINE V series(V square) {
  V sum = broadcast(1.0);
  VIEWFOLD_UNROLL
  for (int k = first + 14; k >= first; k -= 2) sum = 1 - square * (1.0 / (k * (k + 1))) * sum;
  return sum;
}

VIEWFOLD_INLINE void sine_and_cosine(V angle, double quarter_turn, V& sine, V& cosine) {
  // Adding 1.5 · 2^52 rounds to a whole number of quarter turns, and leaves it in the low bits.
  constexpr double kRounder = 0x1.8p52, kHalfPi = 1.57079632679489661923;
  const V rounded = angle * (1 / quarter_turn) + kRounder;
  const V rest = (angle - (rounded - kRounder) * quarter_turn) * (kHalfPi / quarter_turn);
  const V s = rest * series<2>(rest * rest), c = series<1>(rest * rest);
  Vec<Index> quarters;
  std::memcpy(&quarters, &rounded, sizeof quarters);
  const auto is_odd = (quarters & 1) != 0, is_opposite = (quarters & 2) != 0;
  sine = is_odd ? c : s;
  cosine = is_odd ? -s : c;
  sine = is_opposite ? -sine : sine;
  cosine = is_opposite ? -cosine : cosine;
}

VIEWFOLD_INLINE void turn(Frame& frame, int axis, V angle, double quarter_turn) {
  V sine, cosine;
  sine_and_cosine(angle, quarter_turn, sine, cosine);
  V *u = frame.axes[(axis + 1) % 3], *v = frame.axes[(axis + 2) % 3];
  for (int i = 0; i < 3; ++i) {
    const V turned = cosine * u[i] + sine * v[i];
    v[i] = cosine * v[i] - sine * u[i];
    u[i] = turned;
  }
}

/// Coordinate i, in the world, of the frame's vector (local[0], local[step], local[2 step]).
VIEWFOLD_INLINE V in_world(const Frame& frame, const double* local, int step, int i) {
  return frame.axes[0][i] * local[0] + frame.axes[1][i] * local[step] +
         frame.axes[2][i] * local[2 * step];
}

}  // namespace

template <Isa isa>
void Kinematics<isa>::run(const Move* moves, Index move_count, const double* motion, Index frames,
                          Index channels, double quarter_turn, Index joints, double* workspace,
                          double* positions) {
  Frame world{};
  for (int i = 0; i < 3; ++i) world.axes[i][i] = broadcast(1.0);

  for (Index first = 0; first < frames; first += kWidth) {
    const Index lanes = min<Index>(kWidth, frames - first);
    const auto column = [&](Index index) {
      V values{};
      VIEWFOLD_UNROLL
      for (int lane = 0; lane < kWidth; ++lane) {
        values[lane] = motion[(first + min<Index>(lane, lanes - 1)) * channels + index];
      }
      return values;
    };
    Frame frame = world;
    for (const Move* move = moves; move != moves + move_count; ++move) {
      switch (move->kind) {
        case Move::resume:
          frame = world;
          if (move->index < 0) break;
          std::memcpy(&frame, workspace + move->index * kWorkspacePerJoint, sizeof frame);
          break;
        case Move::shift: {
          const V distance = column(move->index);
          for (int i = 0; i < 3; ++i) frame.origin[i] += distance * frame.axes[move->axis][i];
          break;
        }
        case Move::turn:
          turn(frame, move->axis, column(move->index), quarter_turn);
          break;
        case Move::translate:
          for (int i = 0; i < 3; ++i) frame.origin[i] += in_world(frame, move->constants, 1, i);
          break;
        case Move::rotate: {
          const Frame old = frame;
          for (int axis = 0; axis < 3; ++axis) {
            for (int i = 0; i < 3; ++i) {
              frame.axes[axis][i] = in_world(old, move->constants + axis, 3, i);
            }
          }
          break;
        }
        case Move::emit:
          std::memcpy(workspace + move->index * kWorkspacePerJoint, &frame, sizeof frame);
          for (Index lane = 0; lane < lanes; ++lane) {
            double* point = positions + ((first + lane) * joints + move->index) * 3;
            for (int i = 0; i < 3; ++i) point[i] = frame.origin[i][lane];
          }
          break;
      }
    }
  }
}

template struct Kinematics<kIsa>;

}  // namespace viewfold::kernels
