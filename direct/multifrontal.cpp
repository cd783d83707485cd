#include "direct/multifrontal.hpp"

#include <bit>
#include <utility>

#include "direct/multifrontal_kernels.hpp"

namespace oth {
namespace {

/// A step takes as many fronts as fit in this many entries: enough to fill a GPU, or to stay near a CPU's
/// cache.
double step_entries(bool gpu) { return (gpu ? 2e9 : 3e7) / sizeof(Complex); }

Index triangle_size(int order) { return packed_index(order, 0); }

double workspace_of(std::span<const FrontLevel> levels, double count, double limit) {
  const FrontLevel& level = levels.front();
  const bool leaves = levels.size() == 1;
  const double step =
      count * (level.panel + level.complement + (leaves ? level.element : 2 * levels[1].complement));
  if (count > 1 && step > limit) return count / 2 * level.complement + workspace_of(levels, count / 2, limit);
  return leaves ? step : std::max(step, workspace_of(levels.subspan(1), 2 * count, limit));
}

}  // namespace

double workspace_entries(std::span<const FrontLevel> levels, bool gpu) {
  return workspace_of(levels, 1, step_entries(gpu));
}

/// Cuts the tree into steps, and places their arrays. Odd and even levels stack their complements from the
/// two ends of the workspace, so a step frees those of its children by moving one mark.
class Multifrontal::Schedule {
 public:
  Schedule(FrontTree& tree, bool gpu) : tree_(tree), limit_(step_entries(gpu)) {
    add(1, 1);
    for (FrontLinks& links : tree.links) {
      if (links.complement < 0) links.complement += peak;
    }
  }

  std::vector<Step> steps;
  Index peak = 0;

 private:
  bool is_leaf(int front) const { return 2 * front >= std::ssize(tree_.fronts); }

  Index inputs_of(int front) const {
    if (is_leaf(front)) return triangle_size(tree_.fronts[front].order());
    return triangle_size(tree_.fronts[2 * front].rim) + triangle_size(tree_.fronts[2 * front + 1].rim);
  }

  void add(int first, int count) {
    Index inputs = 0;
    Index own = 0;
    for (int i = first; i < first + count; ++i) {
      inputs += inputs_of(i);
      own += tree_.fronts[i].panel_size() + triangle_size(tree_.fronts[i].rim);
    }
    if (count > 1 && inputs + own > limit_) {
      add(first, count / 2);
      add(first + count / 2, count / 2);
      return;
    }
    if (!is_leaf(first)) add(2 * first, 2 * count);
    const int end = std::bit_width(static_cast<unsigned>(first)) % 2;
    place(first, count, end);
    if (!is_leaf(first)) stacked_[1 - end] -= inputs;
  }

  void place(int first, int count, int end) {
    Step& step = steps.emplace_back(Step{first, {}});
    for (int i = first; i < first + count; ++i) {
      const Index size = triangle_size(tree_.fronts[i].rim);
      stacked_[end] += size;
      // A negative offset counts from the top, which is not known yet.
      tree_.links[i].complement = end == 0 ? stacked_[0] - size : -stacked_[1];
      step.batch.include(tree_.fronts[i]);
    }
    Index top = stacked_[0];
    for (int i = first; i < first + count; ++i) {
      tree_.fronts[i].panel = top;
      top += tree_.fronts[i].panel_size();
    }
    step.first_element = top;
    for (int i = first; i < first + count && is_leaf(i); ++i) {
      tree_.links[i].element = top;
      top += inputs_of(i);
    }
    step.elements = top - step.first_element;
    peak = std::max(peak, top + stacked_[1]);
  }

  FrontTree& tree_;
  double limit_;
  std::array<Index, 2> stacked_{};
};

Multifrontal::Multifrontal(const Device& device, FrontTree tree, Precision precision) {
  Index pivots = 0;
  for (unsigned i = 1; i < tree.fronts.size(); ++i) {
    Front& front = tree.fronts[i];
    front.factor = std::exchange(entries_, entries_ + front.factor_size());
    front.first_pivot = std::exchange(pivots, pivots + front.pivots);
    front.first_value = std::exchange(values_, values_ + front.order());
    if (std::has_single_bit(i)) levels_.emplace_back();
    levels_.back().include(front);
  }
  Schedule schedule(tree, device.is_gpu());
  steps_ = std::move(schedule.steps);
  root_complement_ = tree.links[1].complement;
  fronts_ = {device, tree.fronts};
  links_ = {device, tree.links};
  sources_ = {device, tree.sources};
  targets_ = {device, tree.targets};
  unknowns_ = {device, tree.unknowns};
  for (Step& step : steps_) step.batch.fronts = fronts_.data() + step.first;
  for (FrontBatch& level : levels_) level.fronts = fronts_.data() + level.count;
  set_precision(precision);
  workspace_ =
      Vector::uninitialised(device, std::max(schedule.peak, FrontVectors::most * (pivots + values_)));
}

void Multifrontal::set_precision(Precision precision) {
  if (precision_ == precision) return;
  precision_.reset();
  factors_ = {};  // There may be no room for both.
  factors_ = FrontFactors(fronts_.device(), entries_, precision);
  precision_ = precision;
}

const Complex* Multifrontal::factor(const WriteElements& write_elements) {
  const Device& device = workspace_.device();
  Complex* const workspace = workspace_.data();
  for (const auto& [first, batch, first_element, elements] : steps_) {
    const kernels::TreeView tree{fronts_.data(),  links_.data(), sources_.data(),
                                 targets_.data(), first,         is_leaf(first)};
    if (elements > 0) {
      device.backend().zero(workspace + first_element, elements * sizeof(Complex));
      write_elements(first, batch.count, links_.data(), workspace);
    }
    for_each_entry(device, {batch.count, batch.most_pivots, 2 * batch.most_pivots + batch.most_rim},
                   kernels::AssemblePanels{tree, workspace});
    triangularise(device, batch, workspace);
    downdate(device, {batch.count, batch.most_rim, batch.most_rim}, batch.most_pivots, 4 * batch.volumes[1],
             kernels::FindComplements{tree, workspace});
    factors_.store(batch, workspace);
  }
  return workspace + root_complement_;
}

void Multifrontal::solve(Complex* x, Index stride, int count, const SolveRim& solve_rim) const {
  const Device& device = workspace_.device();
  const Index pivots = unknowns_.size();
  const FrontVectors vectors{count, workspace_.data(), pivots, workspace_.data() + count * pivots, values_};
  const auto tree_at = [&](const FrontBatch& level) {
    return kernels::TreeView{fronts_.data(),  links_.data(), sources_.data(),
                             targets_.data(), level.count,   is_leaf(level.count)};
  };
  for_each(device, pivots, kernels::PermutePivots{unknowns_.data(), vectors, x, stride, false});
  for (std::size_t depth = levels_.size(); depth-- > 0;) {
    const FrontBatch& level = levels_[depth];
    for_each_entry(device, {level.count, count, level.most_pivots + level.most_rim},
                   kernels::GatherFromChildren{tree_at(level), vectors});
    factors_.forward(level, vectors);
  }
  if (levels_.front().most_rim > 0) solve_rim(vectors.values, values_);
  for (const FrontBatch& level : levels_) {
    if (level.count > 1) {
      for_each_entry(device, {level.count, count, level.most_rim},
                     kernels::GatherFromParent{tree_at(level), vectors});
    }
    factors_.backward(level, vectors);
  }
  for_each(device, pivots, kernels::PermutePivots{unknowns_.data(), vectors, x, stride, true});
}

}  // namespace oth
