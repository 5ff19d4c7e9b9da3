#include "shapes/euler_box.hpp"

#include <algorithm>
#include <cmath>

#include "support/checks.hpp"

namespace viewfold {
namespace {

using Complex = std::complex<double>;

double sinc(double x) { return x == 0 ? 1 : std::sin(x) / x; }

/// x - sin x, without the cancellation near 0.
double sine_shortfall(double x) {
  if (x > 0.1) return x - std::sin(x);
  const double square = x * x;
  return x * square / 6 * (1 - square / 20 * (1 - square / 42 * (1 - square / 72)));
}

/// The integrals of exp(i t) and exp(2 i t) times sin(t) / 2 over [near, far]. Taken about the
/// middle, so that a narrow range stays accurate where the weight vanishes.
std::array<Complex, 2> weighted_harmonics(double near, double far) {
  const double middle = (near + far) / 2, half = (far - near) / 2;
  const double weight = std::sin(middle) / 2, slope = std::cos(middle) / 2;
  const double sine = std::sin(half), cubic = 4 * sine * sine * sine / 3;
  const double sine_squared = sine_shortfall(2 * half) / 2;
  return {
      std::polar(1.0, middle) * Complex(weight * (2 * half - sine_squared), slope * sine_squared),
      std::polar(1.0, 2 * middle) * Complex(weight * (2 * sine - cubic), slope * cubic)};
}

/// Unlike operator*, this has no branches for infinities.
Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// exp(i t) for |t| up to pi, as the square of a Taylor series. On random angles, the branches of
/// std::sin and std::cos take longer than all the rest of a draw.
Complex phase(double t) {
  const double half = t / 2, square = half * half;
  double cosine = 1, sine = 1;
#pragma GCC unroll 10
  for (int n = 20; n > 0; n -= 2) {
    cosine = 1 - cosine * (square * (1.0 / (n * (n - 1))));
    sine = 1 - sine * (square * (1.0 / (n * (n + 1))));
  }
  return times({cosine, half * sine}, {cosine, half * sine});
}

/// Left-multiplies by the turn about `axis`; `fixed` scales the part that no turn moves.
void turn(Rotation& rotation, int axis, Complex angle, double fixed = 1) {
  const int from = (axis + 1) % 3, to = (axis + 2) % 3;
  for (int p = 0; p < 3; ++p) {
    const Complex turned = times(angle, {rotation(from, p), rotation(to, p)});
    rotation(from, p) = turned.real();
    rotation(to, p) = turned.imag();
    rotation(axis, p) *= fixed;
  }
}

bool is_sequence(std::string_view sequence) {
  return sequence.size() == 3 && sequence[0] != sequence[1] && sequence[1] != sequence[2] &&
         (sequence.find_first_not_of("xyz") == sequence.npos ||
          sequence.find_first_not_of("XYZ") == sequence.npos);
}

AngleRange in_radians(AngleRange range, int index, bool degrees) {
  if (!std::isfinite(range.low) || !std::isfinite(range.high) || range.low > range.high) {
    reject("ranges[", index, "] must be finite, with its lower end first; got (", range.low, ", ",
           range.high, ")");
  }
  const double unit = degrees ? kPi / 180 : 1;
  // The slack admits a full turn that was rounded to float.
  if ((range.high - range.low) * unit > 2 * kPi * (1 + 1e-6)) {
    reject("ranges[", index, "] is (", range.low, ", ", range.high, "), wider than a full turn",
           degrees ? " of 360 degrees" : " of 2 pi; for degrees, pass degrees=True");
  }
  return {range.low * unit, range.high * unit};
}

}  // namespace

AngleLaw::AngleLaw(AngleRange range, Weight weight)
    : range_(range), middle_(std::polar(1.0, range.low + (range.high - range.low) / 2)) {
  // Below this width, no weight can move a moment by more than rounding.
  constexpr double kPinned = 1e-15, kQuarter = kPi / 2;
  if (weight == Weight::even || range.high - range.low < kPinned) return;
  const double first = std::floor(range.low / kQuarter);
  for (double quarter = first, step = 0; step < 6; ++quarter, ++step) {
    const double low = std::max(range.low, quarter * kQuarter);
    const double high = std::min(range.high, (quarter + 1) * kQuarter);
    if (high <= low) continue;
    const bool rises = (std::fmod(quarter, 2) == 0) == (weight == Weight::sine);
    const double zero = (rises ? quarter : quarter + 1) * kQuarter;
    const double near = rises ? low - zero : zero - high, far = rises ? high - zero : zero - low;
    const double mass = std::sin((near + far) / 2) * std::sin((far - near) / 2);
    if (!(mass > 0)) continue;
    arcs_.push_back({std::polar(1.0, zero), rises ? 1.0 : -1.0, near, far, mass,
                     std::pow(std::sin(near / 2), 2), mass_});
    mass_ += mass;
  }
}

Eigen::Matrix3d AngleLaw::moments() const {
  Complex once, twice;  // the means of exp(i t) and exp(2 i t)
  if (arcs_.empty()) {
    const double half = (range_.high - range_.low) / 2;
    once = middle_ * sinc(half);
    twice = middle_ * middle_ * sinc(2 * half);
  }
  for (const Arc& arc : arcs_) {
    const auto [first, second] = weighted_harmonics(arc.near, arc.far);
    once += arc.zero * Complex(first.real(), arc.direction * first.imag()) / mass_;
    twice += arc.zero * arc.zero * Complex(second.real(), arc.direction * second.imag()) / mass_;
  }
  return Eigen::Matrix3d{{1, once.real(), once.imag()},
                         {once.real(), (1 + twice.real()) / 2, twice.imag() / 2},
                         {once.imag(), twice.imag() / 2, (1 - twice.real()) / 2}};
}

Complex AngleLaw::draw(double uniform) const {
  if (range_.low == range_.high) return middle_;
  if (arcs_.empty()) return times(middle_, phase((uniform - 0.5) * (range_.high - range_.low)));
  const double mass = uniform * mass_;
  std::size_t index = 0;
  for (std::size_t i = 1; i < arcs_.size(); ++i) index += mass >= arcs_[i].start;
  const Arc& arc = arcs_[index];
  // The mass up to a distance t from the zero is sin^2(t / 2).
  const double up_to = arc.before + (mass - arc.start);
  return times(arc.zero, {1 - 2 * up_to, 2 * arc.direction * std::sqrt(up_to * (1 - up_to))});
}

EulerBox::EulerBox(std::string_view sequence, std::array<AngleRange, 3> ranges,
                   const EulerOptions& options)
    : sequence_(sequence), measure_(options.measure) {
  if (!is_sequence(sequence)) {
    reject(
        "sequence must be three of x, y, z (extrinsic) or of X, Y, Z (intrinsic), with no axis "
        "twice in a row, such as 'yxz'; got '",
        sequence, "'");
  }
  const bool is_haar = choice_index(measure_, {"haar", "angles"}, "measure") == 0;
  const bool is_intrinsic = sequence[0] < 'x';
  using Weight = AngleLaw::Weight;
  const Weight middle = sequence[0] == sequence[2] ? Weight::sine : Weight::cosine;
  for (int i = 0; i < 3; ++i) {
    ranges_[i] = in_radians(ranges[i], i, options.degrees);
    const int place = is_intrinsic ? 2 - i : i;
    axes_[place] = sequence[i] - (is_intrinsic ? 'X' : 'x');
    laws_[place] = AngleLaw(ranges_[i], is_haar && i == 1 ? middle : Weight::even);
  }
}

RotationMoments EulerBox::moments() const {
  // The angles are independent, so E[R (x) R] is the product of the three turns' own. A turn is
  // linear in (1, cos, sin).
  RotationMoments product = RotationMoments::Identity();
  for (int place = 0; place < 3; ++place) {
    Rotation parts[3] = {Rotation::Identity(), Rotation::Identity(), Rotation::Identity()};
    turn(parts[0], axes_[place], 0, 1);
    turn(parts[1], axes_[place], 1, 0);
    turn(parts[2], axes_[place], {0, 1}, 0);
    const Eigen::Matrix3d means = laws_[place].moments();
    RotationMoments single = RotationMoments::Zero();
    for (int i = 0; i < 3; ++i) {
      const Rotation right =
          means(i, 0) * parts[0] + means(i, 1) * parts[1] + means(i, 2) * parts[2];
      for (int e = 0; e < 9; ++e) single.block<3, 3>(e / 3 * 3, e % 3 * 3) += parts[i](e) * right;
    }
    product = single.lazyProduct(product).eval();
  }
  RotationMoments moments;
  for (int i = 0; i < 9; ++i) {
    for (int j = 0; j <= i; ++j) {
      moments(i, j) = moments(j, i) = product(i / 3 * 3 + j / 3, i % 3 * 3 + j % 3);
    }
  }
  return moments;
}

void EulerBox::draw(const std::array<double, 3>* uniforms, Index count, double* rotations) const {
  // Stage by stage over a few draws, so that the processor overlaps their long chains.
  constexpr Index kAtOnce = 16;
  for (Index first = 0; first < count; first += kAtOnce) {
    const Index size = std::min(kAtOnce, count - first);
    Rotation drawn[kAtOnce];
    std::fill_n(drawn, size, Rotation::Identity());
    for (int place = 0; place < 3; ++place) {
      Complex angles[kAtOnce];
      for (Index i = 0; i < size; ++i) angles[i] = laws_[place].draw(uniforms[first + i][place]);
      for (Index i = 0; i < size; ++i) turn(drawn[i], axes_[place], angles[i]);
    }
    for (Index i = 0; i < size; ++i) std::copy_n(drawn[i].data(), 9, rotations + 9 * (first + i));
  }
}

std::string EulerBox::summary() const {
  std::string text = "'" + sequence_ + "' within ";
  for (const auto& [low, high] : ranges_) {
    text += low == high ? concatenate(low * 180 / kPi)
                        : concatenate("(", low * 180 / kPi, ", ", high * 180 / kPi, ")");
    text += &low == &ranges_[2].low ? " degrees" : ", ";
  }
  return text + ", measure '" + measure_ + "'";
}

}  // namespace viewfold
