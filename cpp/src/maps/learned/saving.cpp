// A learned map's fields in the model file.
#include <cmath>
#include <limits>

#include "maps/learned/model.hpp"
#include "maps/samples.hpp"
#include "support/checks.hpp"
#include "support/copy.hpp"

namespace viewfold {
namespace {

using namespace learned;
constexpr Index kAny = ModelFile::kAny;

/// Samples are saved flat, beside their shape.
void put_samples(ModelFile& file, const std::string& name, const ArrayView& samples) {
  file.put(name, copy_of(samples.reshaped({samples.rows(), samples.cols()})));
}

void put_values(ModelFile& file, const std::string& name, const Table& table) {
  file.put(name, table.values);
  file.put_integer(name + "_stencil", table.stencil);
}

RealArray saved_samples(const ModelFile& file, const std::string& name, Index features) {
  RealArray samples = file.real_array(name, {kAny, features});
  if (samples.view().empty()) file.corrupt(concatenate("'", name, "' is empty"));
  return samples;
}

RealArray shaped_samples(const ModelFile& file, const std::string& name, const std::string& shape) {
  return saved_samples(file, name, kAny).visit([&](auto&& samples) {
    samples.reshape(batch_shape(samples.rows(), saved_shape(file, shape, samples.cols())));
    return RealArray(std::move(samples));
  });
}

double saved_size(const ModelFile& file, const std::string& name, bool may_be_zero) {
  const double size = file.number(name);
  if (size < 0 || (size == 0 && !may_be_zero)) {
    file.corrupt(concatenate("'", name, "' must be positive; got ", size));
  }
  return size;
}

void put_report(ModelFile& file, const Report& report) {
  file.put_integer("dim", report.dim);
  if (report.loo_error) file.put_number("loo_error", *report.loo_error);
  const auto count = static_cast<Index>(report.candidates.size());
  std::vector<std::string> kinds;
  Array<Index> sizes({count, 3});
  Array<double> figures({count, 4}), shifts({count});
  for (Index i = 0; i < count; ++i) {
    const Candidate& candidate = report.candidates[i];
    kinds.push_back(candidate.kind);
    shifts[i] = candidate.shift;
    sizes.matrix().row(i) << candidate.dim, candidate.neighbours, candidate.power;
    figures.matrix().row(i) << candidate.width, candidate.ridge, candidate.loo_error,
        candidate.share;
  }
  file.put_texts("candidate_kinds", std::move(kinds));
  file.put("candidate_sizes", std::move(sizes));
  file.put("candidate_figures", std::move(figures));
  file.put("candidate_shifts", std::move(shifts));
}

Report saved_report(const ModelFile& file) {
  constexpr Index kMost = std::numeric_limits<int>::max();
  Report report{file.integer("dim", 1, kMost), {}, {}};
  if (file.has("loo_error")) report.loo_error = saved_size(file, "loo_error", true);
  const std::vector<std::string>& kinds = file.texts("candidate_kinds");
  const auto count = static_cast<Index>(kinds.size());
  const Array<Index>& sizes = file.integers("candidate_sizes", {count, 3}, 0, kMost);
  const Array<double>& figures = file.array<double>("candidate_figures", {count, 4});
  const Array<double> shifts = file.has("candidate_shifts")
                                   ? file.array<double>("candidate_shifts", {count})
                                   : Array<double>({count}, 0);
  for (Index i = 0; i < count; ++i) {
    if (figures.matrix().row(i).minCoeff() < 0 || shifts[i] < 0) {
      file.corrupt("a candidate has a negative figure");
    }
    const Index* size = sizes.row(i);
    const double* figure = figures.row(i);
    report.candidates.push_back({kinds[i], size[0], size[1], size[2], shifts[i], figure[0],
                                 figure[1], figure[2], figure[3]});
  }
  return report;
}

Poses saved_poses(const ModelFile& file, const ArrayView& Y) {
  const std::vector<std::string>& target = file.texts("target");
  const bool degrees = file.integer("degrees", 0, 1) == 1;
  if (target.size() != 1) file.corrupt("'target' must be one name");
  try {
    return {Y, target_named(target[0]), degrees};
  } catch (const std::invalid_argument& error) {
    file.corrupt(error.what());
  }
}

Predictor saved_predictor(const ModelFile& file, Index coordinates) {
  const auto values_at = [&](const std::string& name, const ArrayView& samples) {
    return file.array<double>(name, {samples.rows(), coordinates});
  };
  const auto nodes = NeighbourIndex::owning(shaped_samples(file, "nodes", "input_shape"), "nodes");
  const Index features = nodes.samples().cols();
  Predictor predictor{file.array<double>("offset", {1, coordinates}), {nodes, {}}, {}, {}};
  const auto table_at = [&](const std::string& name, const NeighbourIndex& samples) {
    return Table{samples, values_at(name, samples.samples()),
                 file.integer(name + "_stencil", 1, 64)};
  };
  if (file.has("node_values")) predictor.nodes = table_at("node_values", nodes);
  if (file.has("centres")) {
    RealArray centres = saved_samples(file, "centres", features);
    const Array<double> coefficients = values_at("coefficients", centres);
    predictor.kernel.emplace(std::move(centres), saved_size(file, "width", false), coefficients);
    if (predictor.kernel->relative_width() < 1e-150) {
      file.corrupt("'width' is too small for 'centres'");
    }
  }
  if (file.has("corrected")) {
    const auto pairs =
        NeighbourIndex::owning(saved_samples(file, "corrected", features), "corrected");
    predictor.corrections = table_at("corrections", pairs);
  }
  return predictor;
}

}  // namespace

ModelFile LearnedMap::to_file() const {
  const Predictor& predictor = model_->predictor;
  ModelFile file("LearnedMap");
  put_shape(file, "input_shape", input_shape());
  put_shape(file, "output_shape", output_shape());
  put_samples(file, "Y", model_->Y);
  file.put_texts("target", {std::string(name_of(target()))});
  file.put_integer("degrees", degrees());

  file.put("origin", model_->coding.frame.origin);
  file.put_number("unit", model_->coding.frame.unit);
  if (!model_->coding.basis.empty()) file.put("basis", model_->coding.basis);
  file.put("offset", predictor.offset);
  put_samples(file, "nodes", predictor.nodes.samples.samples());
  if (!predictor.nodes.values.empty()) put_values(file, "node_values", predictor.nodes);
  if (predictor.kernel) {
    put_samples(file, "centres", predictor.kernel->samples());
    file.put_number("width", predictor.kernel->width());
    file.put("coefficients", predictor.kernel->coefficients());
  }
  if (predictor.corrections) {
    put_samples(file, "corrected", predictor.corrections->samples.samples());
    put_values(file, "corrections", *predictor.corrections);
  }
  file.put_number("spacing", model_->spacing);
  put_report(file, model_->report);
  return file;
}

LearnedMap LearnedMap::from_file(const ModelFile& file) {
  file.require_kind("LearnedMap");
  RealArray Y = shaped_samples(file, "Y", "output_shape");
  const Poses poses = saved_poses(file, Y);
  const Index width = poses.embedded_width();
  Coding coding{{file.array<double>("origin", {width}), saved_size(file, "unit", false)}, {}};
  if (file.has("basis")) coding.basis = file.array<double>("basis", {kAny, width});
  Predictor predictor = saved_predictor(file, coding.basis.empty() ? width : coding.basis.rows());
  return LearnedMap(std::make_shared<const Model>(
      Model{std::move(Y), poses, std::move(coding), std::move(predictor),
            saved_size(file, "spacing", true), saved_report(file)}));
}

}  // namespace viewfold
