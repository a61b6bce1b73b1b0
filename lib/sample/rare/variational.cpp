#include "sample/rare/variational.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "sample/density.hpp"
#include "sample/kernels/elementary.hpp"
#include "sample/rare/population.hpp"

namespace surely::sample::rare {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;

constexpr std::size_t most_fitted = 20, fit_lanes = 2048;
constexpr int searching_steps = 30, averaging_steps = 20;

/// The root's value at the point `u` of the line. Adds the log of its prior density on the line to
/// `log_joint`.
double from_line(const Root& root, double u, double& log_joint) {
  const std::vector<double>& given = root.arguments;
  double x = 0;
  if (root.distribution == Distribution::Normal) {
    x = given[0] + given[1] * u;
  } else if (root.distribution == Distribution::Uniform || root.distribution == Distribution::Beta) {
    const double share = 1 / (1 + elementary::exp(-std::clamp(u, -30.0, 30.0)));
    log_joint += 2 * elementary::log(share) - u - (u < -30 ? -2 * (u + 30) : 0);
    x = root.distribution == Distribution::Beta ? share : given[0] + (given[1] - given[0]) * share;
  } else {
    log_joint += u;
    x = elementary::exp(u) / given.back();
  }
  log_joint += log_density(root.distribution, given, x);
  return x;
}

class NormalFit {
 public:
  NormalFit(const Target& target, const Task& task)
      : target_(target),
        machine_(target.plan, task.limits),
        size_(static_cast<Index>(target.roots.size())),
        mean_(MatrixXd::Zero(size_, 1)),
        root_(MatrixXd::Identity(size_, size_)) {
    machine_.seed(task.key(0));
  }

  /// Goes this share of the way to the normal that the regression suggests, or less if that has no peak.
  void improve(double share) {
    const MatrixXd noise = draw_noise(fit_lanes);
    const MatrixXd log_joint = run(noise), features = quadratic_features(noise);
    if (!log_joint.allFinite())
      throw GaveUp{"a variational fit cannot follow conditions that rule values out; try --method mcmc"};
    const MatrixXd fitted =
        MatrixXd(features.transpose() * features).llt().solve(MatrixXd(features.transpose() * log_joint));
    MatrixXd curvature = MatrixXd::Zero(size_, size_);
    for (Index i = 0, feature = size_ + 1; i < size_; ++i) {
      for (Index j = 0; j <= i; ++j)
        curvature(i, j) = curvature(j, i) = -fitted(feature++) * (i == j ? 2 : 1);
    }
    const MatrixXd identity = MatrixXd::Identity(size_, size_);
    while (share > 0 &&
           MatrixXd((0.75 - share) * identity + share * curvature).llt().info() != Eigen::Success)
      share /= 2;
    const MatrixXd covariance = MatrixXd((1 - share) * identity + share * curvature).llt().solve(identity);
    const MatrixXd step = share * covariance * MatrixXd(fitted.middleRows(1, size_));
    // The quadratic is known only where the trials fell.
    mean_ += root_ * MatrixXd(step * std::min(1.0, 4 / step.norm()));
    root_ = root_ * MatrixXd(covariance.llt().matrixL());
  }

  void add_trials(Tally& tally, const Gauge& gauge, std::size_t lanes) {
    run(draw_noise(lanes));
    for (double& log_weight : machine_.log_weights()) log_weight = -machine_.shared_log_weight();
    tally.add(gauge, machine_);
  }

 private:
  MatrixXd draw_noise(std::size_t lanes) {
    MatrixXd noise(size_, static_cast<Index>(lanes));
    std::generate_n(noise.data(), noise.size(), [&] { return machine_.random().normal(); });
    return noise;
  }

  /// The log joint density at the points that the columns of noise stand for.
  MatrixXd run(const MatrixXd& noise) {
    const MatrixXd offsets = root_ * noise;
    MatrixXd log_joint = MatrixXd::Zero(noise.cols(), 1);
    RootValues values(size_);
    for (Index i = 0; i < size_; ++i) {
      for (Index lane = 0; lane < noise.cols(); ++lane) {
        values[i].push_back(from_line(target_.roots[i], mean_(i) + offsets(i, lane), log_joint(lane)));
      }
    }
    std::vector<Position> lanes_of;
    const Scores scores = run_from(target_, machine_, values, noise.cols(), lanes_of);
    for (Index lane = 0; lane < noise.cols(); ++lane) log_joint(lane) += scores.log_weights[lane];
    return log_joint;
  }

  /// A row for each trial: 1, each coordinate, and each product of two.
  MatrixXd quadratic_features(const MatrixXd& noise) const {
    MatrixXd features = MatrixXd::Ones(noise.cols(), (size_ + 1) * (size_ + 2) / 2);
    for (Index lane = 0; lane < noise.cols(); ++lane) {
      for (Index i = 0, feature = size_ + 1; i < size_; ++i) {
        features(lane, i + 1) = noise(i, lane);
        for (Index j = 0; j <= i; ++j) features(lane, feature++) = noise(i, lane) * noise(j, lane);
      }
    }
    return features;
  }

  const Target& target_;
  Machine machine_;
  Index size_;
  /// The fit is `mean_ + root_ * noise`.
  MatrixXd mean_, root_;
};

void require_continuous_causes(const ir::Query& query) {
  ir::Program exposed = query.program;
  const std::size_t roots = expose_roots(exposed).size();
  const std::vector<ir::Instruction> causes = observed_causes(query.program);
  if (std::any_of(causes.begin(), causes.end(),
                  [](const auto& draw) { return !is_continuous(draw.distribution); })) {
    throw GaveUp{"a variational fit needs the unknowns to be continuous; try --method mcmc"};
  }
  if (roots < causes.size() || roots > most_fitted) {
    throw GaveUp{"a variational fit takes up to 20 unknowns, drawn outside loops; try --method mcmc"};
  }
}

}  // namespace

Attempt fit_normal(const ir::Query& query, const Task& task) {
  require_continuous_causes(query);
  return with_caution([&](const Caution& caution) {
    const Target target(query, false, caution);
    NormalFit fit(target, task);
    for (int step = 0; step < searching_steps; ++step) fit.improve(0.5);
    for (int step = 0; step < averaging_steps; ++step) fit.improve(1.0 / (step + 3));
    constexpr std::uint64_t default_trials = 200'000;
    Tally tally;
    for (const std::uint64_t trials = task.options.trials.value_or(default_trials);
         tally.totals.trials < trials;) {
      fit.add_trials(tally, task.gauge, std::min<std::uint64_t>(fit_lanes, trials - tally.totals.trials));
    }
    Estimate estimate = tally.estimate(task.gauge);
    estimate.log_evidence.reset();
    estimate.method = "variational fit";
    estimate.approximate = true;
    return Attempt{estimate, 0, true};
  });
}

}  // namespace surely::sample::rare
