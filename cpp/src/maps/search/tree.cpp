#include "maps/search/tree.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "support/parallel.hpp"

namespace viewfold::search {
namespace {

/// The bounding box of every `stride`-th row of a node.
void enclose(const Array<float>& points, const Tree& tree, const Tree::Node& node, Index stride,
             float* box) {
  float* upper = box + tree.dims;
  std::fill_n(box, tree.dims, std::numeric_limits<float>::max());
  std::fill_n(upper, tree.dims, std::numeric_limits<float>::lowest());
  for (Index place = node.begin; place < node.end; place += stride) {
    const float* point = points.row(tree.rows[place]);
    for (Index k = 0; k < tree.dims; ++k) {
      box[k] = std::min(box[k], point[k]);
      upper[k] = std::max(upper[k], point[k]);
    }
  }
}

/// Splits along the node's longest side, as far as a few of its rows show it.
void split(const Array<float>& points, Tree& tree, Tree::Node& node) {
  float box[2 * kMostTreeDims];
  enclose(points, tree, node, ceil_div(node.end - node.begin, 64), box);
  const auto side = [&](Index k) { return box[tree.dims + k] - box[k]; };
  for (Index k = 1; k < tree.dims; ++k) node.axis = side(k) > side(node.axis) ? k : node.axis;

  Index* rows = tree.rows.data() + node.begin;
  std::vector<std::pair<float, Index>> keyed(node.end - node.begin);
  for (std::size_t i = 0; i < keyed.size(); ++i)
    keyed[i] = {points.row(rows[i])[node.axis], rows[i]};
  const auto middle = keyed.begin() + (tree.nodes[node.lower].end - node.begin);
  std::nth_element(keyed.begin(), middle, keyed.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  node.split = middle->first;
  for (std::size_t i = 0; i < keyed.size(); ++i) rows[i] = keyed[i].second;
}

}  // namespace

Tree::Tree(const Array<float>& points, std::vector<Index> chosen)
    : dims(std::min(points.cols(), kMostTreeDims)), rows(std::move(chosen)) {
  nodes.push_back({0, static_cast<Index>(rows.size())});
  for (Index first = 0, last = 1; first < last; first = std::exchange(last, nodes.size())) {
    for (Index i = first; i < last; ++i) {
      const Index begin = nodes[i].begin, end = nodes[i].end;
      if (end - begin <= kPanelWidth) continue;
      const Index middle = begin + ceil_div(end - begin, kPanelWidth) / 2 * kPanelWidth;
      nodes[i].lower = static_cast<Index>(nodes.size());
      nodes.insert(nodes.end(), {{begin, middle}, {middle, end}});
    }
    const Index grain = grain_for(100 * (nodes[first].end - nodes[first].begin));
    parallel_chunks(dims > 0 ? last - first : 0, grain, [&](Index begin, Index end) {
      for (Index i = first + begin; i < first + end; ++i) {
        if (nodes[i].lower != 0) split(points, *this, nodes[i]);
      }
    });
  }
  boxes = Array<float>({static_cast<Index>(nodes.size()), 2, dims});
  for (Index i = boxes.rows() - 1; i >= 0; --i) {
    if (nodes[i].lower == 0) {
      enclose(points, *this, nodes[i], 1, boxes.row(i));
      continue;
    }
    const auto a = boxes.item(nodes[i].lower), b = boxes.item(nodes[i].lower + 1);
    boxes.item(i).row(0) = a.row(0).cwiseMin(b.row(0));
    boxes.item(i).row(1) = a.row(1).cwiseMax(b.row(1));
  }
}

Index Tree::leaves() const { return ceil_div(static_cast<Index>(rows.size()), kPanelWidth); }

}  // namespace viewfold::search
