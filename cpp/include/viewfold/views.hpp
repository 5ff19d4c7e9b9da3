// Where the camera may be: a distribution over rotations. x points right, y up and z at the camera;
// a view rotates a shape by R and keeps x and y.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "viewfold/array.hpp"
#include "viewfold/model_file.hpp"

namespace viewfold {

struct AngleRange {
  /// A single number pins the angle.
  AngleRange(double angle = 0) : low(angle), high(angle) {}
  AngleRange(double from, double to) : low(from), high(to) {}
  double low, high;
};

struct EulerOptions {
  bool degrees = false;
  /// "haar" weights rotations evenly: the middle angle by |sin| if the first and last axes are the
  /// same, and by |cos| otherwise. "angles" weights the three angles evenly.
  std::string measure = "haar";
};

/// Immutable, cheap to copy, and safe to share between threads.
class Views : public Saveable<Views> {
 public:
  /// All rotations, evenly.
  static Views uniform();
  /// A box of Euler angles. `sequence` is three of x, y and z, as in SciPy: lower case turns about
  /// fixed axes, and upper case about the body's. No range may be wider than a full turn.
  static Views euler(std::string_view sequence, const std::array<AngleRange, 3>& ranges,
                     const EulerOptions& options = {});
  /// `rotations` is (r, 3, 3) or (3, 3). Weights, here and below, need not sum to 1.
  static Views discrete(const ArrayView& rotations, const std::optional<ArrayView>& weights = {});
  static Views mixture(const std::vector<Views>& views,
                       const std::optional<ArrayView>& weights = {});

  /// (3, 3, 3, 3): entry [a, p, b, q] is E[R_ap R_bq], in closed form.
  const Array<double>& moments() const;
  /// (count, 3, 3), drawn from exactly the distribution that `moments` describes.
  Array<double> sample(Index count, std::uint64_t seed) const;
  /// One line, such as "30 rotations".
  std::string summary() const;

  ModelFile to_file() const;
  static Views from_file(const ModelFile& file);

 private:
  struct State;
  explicit Views(State parts);

  std::shared_ptr<const State> state_;
};

}  // namespace viewfold
