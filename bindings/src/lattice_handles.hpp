// What the handles of the lattice half stand for.
#pragma once

#include <tuple>
#include <variant>

#include <latko/hmc/fermion_action.hpp>
#include <latko/io/gauge_metadata.hpp>
#include <latko/operators/hisq_links.hpp>
#include <latko/operators/mixed_normal_operator.hpp>
#include <latko/solvers/multi_shift.hpp>
#include <latko/solvers/solve.hpp>

#include "call.hpp"

namespace latko::detail {

/// The keys of an action that the options give.
ActionValues values_of(const latko_dirac_options* given);

/// Adds the members that are not zero, which in C stands for the default.
void add_members(ActionValues& values,
                 std::initializer_list<std::pair<const char*, double>> members);

}  // namespace latko::detail

struct latko_lattice : latko::detail::Handle {
  static constexpr const char* kType = "latko_lattice";
  latko::Geometry geometry;
};

struct latko_gauge : latko::detail::Handle {
  static constexpr const char* kType = "latko_gauge";
  latko::GaugeField gauge;
  bool is_usable = true;
  latko::GaugeMetadata metadata = {};
};

struct latko_field : latko::detail::Handle {
  static constexpr const char* kType = "latko_field";
  latko::Field<double> field;
};

struct latko_multigrid : latko::detail::Handle {
  static constexpr const char* kType = "latko_multigrid";
  std::shared_ptr<latko::Multigrid> multigrid;
};

struct latko_modes : latko::detail::Handle {
  static constexpr const char* kType = "latko_modes";
  std::shared_ptr<const latko::Eigenpairs> pairs;
};

struct latko_dirac : latko::detail::Handle {
  static constexpr const char* kType = "latko_dirac";
  std::unique_ptr<latko::EvenOddOperator> dirac;
  std::function<void(const latko::GaugeField&)> update;  // null if the links are the application's
  // The solver of the last solve, and the options, sources, masses and handles that it was made
  // for. A new handle may have the address of an old one, so it holds on to their contents.
  std::optional<latko::MixedNormalOperator> normal = {};
  std::variant<std::monostate, latko::Solver, latko::MultiShiftSolver> solver = {};
  std::tuple<std::string, int, latko::Scalars, std::shared_ptr<const void>,
             std::shared_ptr<const void>>
      purpose = {};
};

namespace latko::detail {

inline const GaugeField& links_of(const latko_gauge* gauge) {
  require(object_of(gauge, "gauge").is_usable, "the gauge field's last load was refused");
  return gauge->gauge;
}

inline const Field<double>& field_of(const latko_field* field, const char* name) {
  return object_of(field, name).field;
}

inline std::vector<Field<double>> fields_of(latko_field* const* fields, int count, Parity parity) {
  require(count > 0, "'count' must be positive, not {}", count);
  std::vector<Field<double>> list;
  list.reserve(count);
  for (int i = 0; i < count; ++i)
    list.push_back(field_of(not_null(fields, "x")[i], "x[i]").checkerboard(parity));
  return list;
}

/// Refuses on all ranks, if the array of any has another length than `needed`.
inline void check_array(const Communicator& ranks, const double* array, int count,
                        std::int64_t needed) {
  ranks.agree([&] {
    require(count == needed, "'count' must be {}, not {}", needed, count);
    require(array != nullptr || count == 0, "the array is null");
  });
}

inline Scalars list_of(const double* values, int count, const char* name) {
  return {not_null(values, name), values + count};
}

}  // namespace latko::detail
