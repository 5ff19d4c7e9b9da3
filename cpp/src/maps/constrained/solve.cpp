#include <Eigen/Cholesky>
#include <cmath>

#include "kernels/chart_blocks.hpp"
#include "maps/constrained/system.hpp"
#include "support/checks.hpp"

namespace viewfold::constrained {
namespace {

/// Adds the ridge, without which a chart that overlaps no other leaves the system singular, and
/// returns the inverses of the C_kk. As O_kk is the identity, they invert the diagonal blocks.
Array<double> add_ridge_and_invert(System& system, double ridge) {
  const Index charts = system.right.rows(), dim = system.right.shape(1);
  const auto diagonal = [&](Index k) { return system.moments.item(system.block_at(k, k)); };
  double mean = 0;
  for (Index k = 0; k < charts; ++k)
    mean += diagonal(k).trace() / static_cast<double>(charts * dim);
  Array<double> inverses({charts, dim, dim});
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(dim, dim);
  Eigen::MatrixXd block;
  Eigen::LLT<Eigen::MatrixXd> factors;
  for (Index k = 0; k < charts; ++k) {
    diagonal(k) += ridge * mean * identity;
    // The preconditioner must be definite even if the ridge is zero.
    block = diagonal(k) + (1e-12 * std::max(diagonal(k).trace(), mean) + 1e-200) * identity;
    block = factors.compute(block).solve(identity);
    inverses.item(k) = block;
  }
  return inverses;
}

double dot(const Array<double>& a, const Array<double>& b) {
  return Eigen::Map<const Eigen::VectorXd>(a.data(), a.size())
      .dot(Eigen::Map<const Eigen::VectorXd>(b.data(), b.size()));
}

}  // namespace

Array<double> solve(System system, const ConstrainedMapOptions& options, SolverReport& report) {
  const Index charts = system.right.rows(), dim = system.right.shape(1),
              y_dim = system.right.shape(2);
  const Array<double> inverses =
      add_ridge_and_invert(system, options.ridge.value_or(system.default_ridge));
  const kernels::BlockRows blocks{system.starts.data(),
                                  system.columns.data(),
                                  system.moments.data(),
                                  system.overlaps.data(),
                                  dim,
                                  y_dim};
  const Index grain =
      grain_for(2 * system.starts.back() / charts * (dim * y_dim * (dim + y_dim) + 32));

  Array<double> maps(system.right.shape(), 0.0), residual = std::move(system.right);
  Array<double> direction = maps, image = maps, preconditioned = maps;
  const auto precondition = [&] {
    with_isa([&](auto isa) {
      kernels::ChartBlocks<isa>::apply_diagonal(inverses.data(), charts, dim, y_dim,
                                                residual.data(), preconditioned.data());
    });
    return dot(residual, preconditioned);
  };
  const double start = precondition();
  double energy = start, carried = 0;
  const auto is_converged = [&] { return energy <= options.tolerance * options.tolerance * start; };
  for (report.iterations = 0; !is_converged() && report.iterations < options.max_iterations;
       ++report.iterations) {
    direction.matrix() = preconditioned.matrix() + carried * direction.matrix();
    parallel_chunks(charts, grain, [&](Index begin, Index end) {
      with_isa([&](auto isa) {
        kernels::ChartBlocks<isa>::apply(blocks, begin, end, direction.data(), image.data());
      });
    });
    const double curvature = dot(direction, image);
    if (!(curvature > 0)) break;  // only a singular system has none
    maps.matrix() += energy / curvature * direction.matrix();
    residual.matrix() -= energy / curvature * image.matrix();
    const double previous = std::exchange(energy, precondition());
    carried = energy / previous;
  }
  report.converged = is_converged();
  report.residual = start > 0 ? std::sqrt(std::max(energy, 0.0) / start) : 0;

  Array<double> local_maps({charts, y_dim, dim});
  const double units = system.x_scale / system.y_scale;
  for (Index k = 0; k < charts; ++k) local_maps.item(k) = units * maps.item(k).transpose();
  if (!std::isnormal(units) || !local_maps.matrix().allFinite()) {
    reject("the units of X and Y differ too much for a double to hold their ratio; rescale one");
  }
  return local_maps;
}

}  // namespace viewfold::constrained
