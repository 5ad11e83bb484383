#include "sim/timeline/digest.hpp"

namespace roofshare {
namespace {

/// The run takes from half of them to all.
constexpr int bin_count = 512;

}  // namespace

Digest::Digest(const Scenario& scenario, Window window, std::size_t most_pieces)
    : detail(window),
      bins(Eigen::MatrixXd::Zero(Resource::count + std::min<int>(most_tenants_apart + 1, std::ssize(scenario.tenants)),
                                 bin_count)),
      latencies(scenario.tenants.size()),
      most_pieces_(most_pieces) {}

void Digest::cover(Seconds date) {
  for (; date > bin_width * bin_count; bin_width = 2 * bin_width) {
    for (int bin = 0; bin < bin_count / 2; ++bin) bins.col(bin) = bins.col(2 * bin) + bins.col(2 * bin + 1);
    bins.rightCols(bin_count / 2).setZero();
  }
}

void Digest::add(const Use& use) {
  cover(use.to);
  column_.setZero(bins.rows());
  column_.head<Resource::count>() = use.peaks;
  for (int tenant = 0; tenant < std::ssize(use.occupancy); ++tenant)
    column_[Resource::count + std::min(tenant, most_tenants_apart)] += use.occupancy[tenant];
  for (auto bin = static_cast<int>(use.from / bin_width); bin < bin_count && bin * bin_width < use.to; ++bin) {
    bins.col(bin) += column_ * (std::min(use.to, (bin + 1) * bin_width) - std::max(use.from, bin * bin_width)).value;
  }
}

void Digest::add(const LaunchRecord& launch) {
  KernelTotals& totals = kernels[{launch.tenant, launch.kernel->code}];
  ++totals.launches;
  totals.work += launch.kernel->block_work * static_cast<double>(launch.kernel->blocks);
  totals.alone += launch.kernel->time_alone;
  totals.in_company += launch.end - launch.start;
  totals.waited += launch.start - launch.ready;
}

void Digest::add(const RequestRecord& request) {
  // Under overload a queue grows without bound, so a request counts from when it is served.
  keep(requests, request, request.begin, request.end);
  if (!request.counted) return;
  auto& [all, slowest] = latencies[request.tenant];
  all.push_back(request.end - request.arrival);
  if (all.back() > slowest.end - slowest.arrival) slowest = request;
}

}  // namespace roofshare
