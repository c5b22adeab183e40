// What a solve can be given of an operator's low modes: a multigrid set-up, or eigenvectors.

#include <latko/solvers/eigenvector_file.hpp>

#include "lattice_handles.hpp"

using namespace latko;
using namespace latko::detail;

namespace {

MultigridOptions multigrid_options_of(const latko_multigrid_options* pointer) {
  const latko_multigrid_options given = read_options(pointer);
  MultigridOptions options{given.levels,          {}, {}, given.smoothing_steps, given.setup_rounds,
                           given.coarse_tolerance};
  for (std::size_t level = 0; level < std::size(given.null_vectors); ++level) {
    const int* extents = given.aggregates[level];
    const Coordinate aggregate{extents[0], extents[1], extents[2], extents[3]};
    const bool has_aggregate = !(aggregate == Coordinate{});
    const bool has_vectors = given.null_vectors[level] != 0;
    require((!has_aggregate || options.aggregates.size() == level) &&
                (!has_vectors || options.null_vectors.size() == level),
            "aggregates and null vectors must be given from the finest level on, without a gap");
    if (has_aggregate) options.aggregates.push_back(aggregate);
    if (has_vectors) options.null_vectors.push_back(given.null_vectors[level]);
  }
  return options;
}

EvenOddOperator& operator_of(latko_dirac* dirac) { return *object_of(dirac, "dirac").dirac; }

}  // namespace

latko_status latko_multigrid_create(latko_multigrid** multigrid, latko_dirac* dirac,
                                    const latko_multigrid_options* options) {
  return created(__func__, multigrid, [&] {
    return new latko_multigrid{
        {latko_multigrid::kType},
        std::make_shared<Multigrid>(operator_of(dirac), multigrid_options_of(options))};
  });
}

latko_status latko_multigrid_read(latko_multigrid** multigrid, latko_dirac* dirac, const char* path,
                                  const latko_multigrid_options* options) {
  return created(__func__, multigrid, [&] {
    return new latko_multigrid{
        {latko_multigrid::kType},
        read_multigrid(not_null(path, "path"), operator_of(dirac), multigrid_options_of(options))};
  });
}

latko_status latko_multigrid_write(const char* path, const latko_multigrid* multigrid,
                                   latko_dirac* dirac) {
  return guarded(__func__, [&] {
    write_multigrid(not_null(path, "path"), *object_of(multigrid, "multigrid").multigrid,
                    operator_of(dirac));
  });
}

latko_status latko_multigrid_update(latko_multigrid* multigrid, latko_dirac* dirac, int rounds) {
  return guarded(__func__, [&] {
    Multigrid& set_up = *object_of(multigrid, "multigrid").multigrid;
    set_up.update(operator_of(dirac), rounds);
    set_up.release_work_fields();
  });
}

void latko_multigrid_destroy(latko_multigrid* multigrid) { delete multigrid; }

latko_status latko_modes_create(latko_modes** modes, latko_dirac* dirac, int count,
                                double tolerance) {
  return created(__func__, modes, [&] {
    const LanczosOptions options{count, or_default(tolerance, LanczosOptions{}.tolerance)};
    return new latko_modes{{latko_modes::kType},
                           std::make_shared<Eigenpairs>(low_modes(operator_of(dirac), options))};
  });
}

latko_status latko_modes_read(latko_modes** modes, latko_dirac* dirac, const char* path) {
  return created(__func__, modes, [&] {
    return new latko_modes{
        {latko_modes::kType},
        std::make_shared<Eigenpairs>(read_low_modes(not_null(path, "path"), operator_of(dirac)))};
  });
}

latko_status latko_modes_write(const char* path, const latko_modes* modes) {
  return guarded(
      __func__, [&] { write_low_modes(not_null(path, "path"), *object_of(modes, "modes").pairs); });
}

latko_status latko_modes_count(int* count, const latko_modes* modes) {
  return guarded(__func__, [&] {
    *not_null(count, "count") = object_of(modes, "modes").pairs->vectors.vectors();
  });
}

latko_status latko_modes_get(double* value, latko_field* vector, const latko_modes* modes,
                             int index) {
  return guarded(__func__, [&] {
    const Eigenpairs& pairs = *object_of(modes, "modes").pairs;
    const Field<double> mode = pairs.vectors.vector(index);
    if (value != nullptr) *value = pairs.values[index];
    if (vector == nullptr) return;
    copy(field_of(vector, "vector").odd(), mode);
    set_zero(vector->field.even());
  });
}

void latko_modes_destroy(latko_modes* modes) { delete modes; }
