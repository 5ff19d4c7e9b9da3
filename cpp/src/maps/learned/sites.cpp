#include "maps/learned/sites.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "maps/neighbours.hpp"
#include "maps/samples.hpp"
#include "support/parallel.hpp"
#include "support/scaling.hpp"

namespace viewfold::learned {
namespace {

template <class T>
auto row_of(const T* values, Index width, Index row) {
  return Eigen::Map<const Eigen::Array<T, 1, Eigen::Dynamic>>(values + row * width, width)
      .template cast<double>();
}

/// Equal samples get equal keys, since each is summed in the same order.
std::vector<double> distances_from_mean(const ArrayView& X) {
  const Frame frame = Frame::around(X);
  const Index width = X.cols();
  std::vector<double> keys(X.rows());
  parallel_chunks(X.rows(), grain_for(4 * width), [&](Index begin, Index end) {
    Eigen::Array<double, 1, Eigen::Dynamic> offset(width);
    for (Index i = begin; i < end; ++i) {
      X.visit([&](auto* values) {
        offset =
            (row_of(values, width, i) - row_of(frame.origin.data(), width, 0)) * (1 / frame.unit);
      });
      keys[i] = offset.square().sum();
    }
  });
  return keys;
}

}  // namespace

Frame Frame::around(const ArrayView& samples) {
  using Row = Eigen::Array<double, 1, Eigen::Dynamic>;
  struct Summary {
    Row mean, reach;
  };
  const Index width = samples.cols();
  const double share = 1.0 / static_cast<double>(samples.rows());
  return samples.visit([&](auto* values) {
    // Offsets from the first sample keep a constant column exact.
    const Row first = row_of(values, width, 0);
    const auto summarise = [&](Index begin, Index end) {
      Summary part{Row::Zero(width), Row::Zero(width)};
      for (Index i = begin; i < end; ++i) {
        for (Index j = 0; j < width; ++j) {
          const double offset = values[i * width + j] - first[j];
          part.mean[j] += share * offset;
          part.reach[j] = std::max(part.reach[j], std::abs(offset));
        }
      }
      return part;
    };
    const Summary all =
        parallel_sum(samples.rows(), grain_for(4 * width), summarise, [](auto& total, auto& part) {
          total.mean += part.mean;
          total.reach = total.reach.max(part.reach);
        });
    Frame frame{Array<double>({width})};
    Row::Map(frame.origin.data(), width) = first + all.mean;
    const double reach = all.reach.maxCoeff();
    if (reach > 0) frame.unit = 0.5 / scale_to_unit(reach);
    return frame;
  });
}

Array<double> Frame::coordinates(const ArrayView& samples) const {
  constexpr double kFarthest = 1e100;
  const Index width = samples.cols();
  Array<double> moved({samples.rows(), width});
  samples.visit([&](auto* values) {
    for (Index i = 0; i < samples.rows(); ++i) {
      const auto offset = row_of(values, width, i) - row_of(origin.data(), width, 0);
      moved.matrix().row(i) = (offset * (1 / unit)).min(kFarthest).max(-kFarthest);
    }
  });
  return moved;
}

Sites find_sites(const ArrayView& X) {
  const std::vector<double> keys = distances_from_mean(X);
  const Index width = X.cols();
  std::vector<Index> sorted(X.rows());
  std::iota(sorted.begin(), sorted.end(), 0);
  Sites sites{{}, std::vector<Index>(X.rows())};
  X.visit([&](auto* values) {
    const auto precedes = [&](Index a, Index b) {
      if (keys[a] != keys[b]) return keys[a] < keys[b];
      return std::lexicographical_compare(values + a * width, values + (a + 1) * width,
                                          values + b * width, values + (b + 1) * width);
    };
    std::stable_sort(sorted.begin(), sorted.end(), precedes);
    for (const Index row : sorted) {
      if (sites.rows.empty() || precedes(sites.rows.back(), row)) sites.rows.push_back(row);
      sites.site_of[row] = sites.rows.back();
    }
  });
  // Unlike std::shuffle, this gives the same order with every standard library.
  std::mt19937_64 random;
  for (std::size_t i = 1; i < sites.rows.size(); ++i) {
    std::swap(sites.rows[i], sites.rows[random() % (i + 1)]);
  }
  std::vector<Index>& site_at = sorted;
  for (Index i = 0; i < static_cast<Index>(sites.rows.size()); ++i) site_at[sites.rows[i]] = i;
  for (Index& site : sites.site_of) site = site_at[site];
  return sites;
}

RealArray place_nodes(const ArrayView& X, const Sites& sites, Index count) {
  const auto total = static_cast<Index>(sites.rows.size());
  std::vector<Index> rows(sites.rows.begin(), sites.rows.begin() + count);
  std::sort(rows.begin(), rows.end());
  RealArray seeds = take_rows(X, rows);
  if (count == total) return seeds;

  // Beyond this many, more samples would cost more than they steady the means.
  const Index used = std::min(total, std::max<Index>(4 * count, 1 << 16)), width = X.cols();
  const Index batch = std::max<Index>(1024, (1 << 22) / width);
  const NeighbourIndex index = NeighbourIndex::borrowing(seeds, "X");
  Array<double> pulls({count, width}, 0);
  std::vector<double> members(count, 1);
  return X.visit([&](auto* values) {
    for (Index first = count; first < used; first += batch) {
      const std::vector<Index> others(sites.rows.begin() + first,
                                      sites.rows.begin() + std::min(first + batch, used));
      const Array<Index> cells = index.nearest(take_rows(X, others), 1, "X").rows;
      for (Index i = 0; i < cells.rows(); ++i) {
        pulls.matrix().row(cells[i]).array() +=
            row_of(values, width, others[i]) - row_of(values, width, rows[cells[i]]);
        ++members[cells[i]];
      }
    }
    using T = ElementOf<decltype(values)>;
    Array<T> nodes(batch_shape(count, sample_shape(X)));
    for (Index i = 0; i < count; ++i) {
      const auto mean = row_of(values, width, rows[i]) + pulls.matrix().row(i).array() / members[i];
      nodes.matrix().row(i) = mean.template cast<T>();
    }
    return RealArray(std::move(nodes));
  });
}

}  // namespace viewfold::learned
