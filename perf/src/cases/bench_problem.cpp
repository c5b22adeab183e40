#include <latko/operators/wilson/wilson_hop.hpp>

#include "bench_cases.hpp"
#include "bench_gauge.hpp"

namespace latko::detail {
namespace {

constexpr double kRoundingErrorsAllowed = 20;

void check_error(const char* name, double error, double limit) {
  if (!(error < limit))
    throw Error(formatted("the kernel of '{}' differs from the plain one by {}", name, error));
}

}  // namespace

Action bench_action(const BenchSettings& settings, const ActionValues& own) {
  const Action plain(own);
  ActionValues chosen;
  for (const auto& [name, value] : settings.fermions) {
    const ActionKey& key = action_key(name);
    const bool is_own = own.count(name) + own.count(key.alias_of) > 0;
    if (plain.takes(key) && !key.is_for_hmc && !is_own) chosen[name] = value;
  }
  return plain.with(chosen);
}

void add_parameters(BenchResult& result, const Action& action,
                    std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (action.value(key) == action_key(key).usual) continue;
    std::string text;
    for (const double number : action.list(key))
      text += formatted("{}{}", text.empty() ? "" : ",", number);
    result.parameters.emplace_back(key, text);
  }
}

BenchProblem::BenchProblem(const Communicator& communicator, BenchSettings chosen, int usual_extent,
                           int slices)
    : settings(std::move(chosen)),
      gauge(bench_gauge(communicator, settings, usual_extent)),
      slices_(slices) {
  settings.group = gauge.group();
  const Action wilson = bench_action(settings, {{"mass", 0}});
  hop_ = wilson.hop();
  stout_smear(gauge, wilson.stout());
}

Action BenchProblem::action(const ActionValues& own, Recon recon) const {
  return bench_action(settings, own)
      .with({{"stout_steps", 0}, {"recon", name_in(recon_names(), recon)}});
}

FieldShape BenchProblem::shape(Parity parity) const {
  return {spinor_shape(dimension_of(hop_.rep, settings.group)).reals, settings.rhs.value_or(1),
          parity, slices_};
}

Field<double> BenchProblem::noise(const FieldShape& shape, std::uint64_t seed) const {
  Field<double> field(geometry(), shape, "noise");
  fill_gaussian(field, {seed});
  return field;
}

int BenchProblem::wilson_recon(Precision precision, Recon recon) const {
  return with_precision(precision, [&](auto stored) {
    return WilsonHop<decltype(stored)>(gauge, hop_options(recon), slices_).reals_per_link();
  });
}

std::vector<Precision> BenchProblem::precisions() const {
  if (!settings.precisions.empty()) return settings.precisions;
  std::vector<Precision> usual{Precision::float64, Precision::float32};
  if (is_fundamental_su3()) usual.push_back(Precision::fixed16);
  return usual;
}

BenchResult BenchProblem::result(const char* name, Precision precision, int recon,
                                 const Timing& timing, double error) const {
  check_error(name, error, kRoundingErrorsAllowed * epsilon_of(precision));
  BenchResult entry = describe(name, precision, recon, timing);
  const double sites =
      static_cast<double>(geometry().volume()) / 2 * settings.rhs.value_or(1) * slices_;
  entry.details.insert(entry.details.begin(),
                       {{"error", error}, {"ns_per_site", 1e9 * timing.seconds / sites}});
  return entry;
}

BenchResult BenchProblem::link_result(const char* name, const Timing& timing, double error,
                                      double limit) const {
  check_error(name, error, limit);
  BenchResult entry = describe(name, Precision::float64, gauge.links().shape().reals, timing);
  entry.details.insert(
      entry.details.begin(),
      {{"error", error},
       {"ns_per_site", 1e9 * timing.seconds / static_cast<double>(geometry().volume())}});
  return entry;
}

BenchResult BenchProblem::describe(const char* name, Precision precision, int recon,
                                   const Timing& timing) const {
  const int rhs = settings.rhs.value_or(1);

  BenchResult result{name,
                     {{"size", geometry().size()},
                      {"precision", name_of(precision)},
                      {"recon", std::int64_t{recon}},
                      {"rhs", std::int64_t{rhs}},
                      {"colors", std::int64_t{gauge.colors()}},
                      {"rep", name_in(representation_names(), hop_.rep)},
                      {"gauge", settings.gauge},
                      {"ranks", geometry().ranks()}},
                     timing.seconds,
                     timing.flops,
                     timing.bytes,
                     {{"messages_per_rank", timing.messages_per_rank},
                      {"message_bytes_per_rank", timing.message_bytes_per_rank}}};
  if (!gauge.group().is_special_unitary())
    result.parameters.emplace_back("group", gauge.group().word());
  if (slices_ > 1) result.parameters.emplace_back("ls", std::int64_t{slices_});
  add_parameters(result, bench_action(settings, {{"mass", 0}}),
                 {"stout_steps", "stout_rho", "theta"});
  return result;
}

}  // namespace latko::detail
