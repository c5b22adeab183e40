#include "ranks.hpp"

#include <nanobind/ndarray.h>

#include <latko/core/device/system_info.hpp>

namespace latko::python {
namespace {

using HeldRanks = Held<Communicator>;

void sum_in_place(const HeldRanks& ranks,
                  const nb::ndarray<double, nb::c_contig, nb::device::cpu>& values) {
  // MPI counts in an int, and may need a copy of what it sums.
  constexpr std::size_t kPiece = std::size_t{1} << 22U;
  const Call call;
  for (std::size_t first = 0; first < values.size(); first += kPiece)
    ranks->sum(values.data() + first, static_cast<int>(std::min(kPiece, values.size() - first)));
}

}  // namespace

nb::object python_ranks(const Communicator& ranks) {
  return nb::cast(guarded([&] { return HeldRanks(ranks); }));
}

void bind_ranks(nb::module_& module) {
  nb::class_<HeldRanks>(module, "Ranks", "The ranks of a communicator, for the package's own use.")
      .def_prop_ro(
          "rank", [](const HeldRanks& ranks) { return ranks->rank(); }, "This one.")
      .def_prop_ro(
          "size", [](const HeldRanks& ranks) { return ranks->size(); }, "How many there are.")
      .def("sum", sum_in_place, "values"_a.noconvert(),
           nb::sig("def sum(self, values: numpy.typing.NDArray[numpy.float64]) -> None"),
           "Sums over the ranks, in place.");

  module.def(
      "rank", [](const OptionalComm& comm) { return ranks_of(comm).rank(); }, comm_argument(),
      Guarded(), "The number of this rank, from 0. Without mpirun it is 0.");
  module.def(
      "rank_count", [](const OptionalComm& comm) { return ranks_of(comm).size(); }, comm_argument(),
      Guarded(), "The number of ranks. Without mpirun it is 1.");

  record<SystemInfo>(module, "SystemInfo", "The machine and the software that latko runs on.")
      .def_ro("backend", &SystemInfo::backend)
      .def_ro("device", &SystemInfo::device)
      .def_ro("cpu", &SystemInfo::cpu)
      .def_ro("threads", &SystemInfo::threads)
      .def_ro("kokkos_version", &SystemInfo::kokkos_version)
      .def_ro("mpi_version", &SystemInfo::mpi_version)
      .def_ro("compiler", &SystemInfo::compiler)
      .def_ro("toolkit", &SystemInfo::toolkit)
      .def_ro("driver", &SystemInfo::driver);
  module.def(
      "system_info",
      [](const OptionalComm& comm) {
        ranks_of(comm);
        return system_info();
      },
      comm_argument(), Guarded(), "What this rank runs on.");
}

}  // namespace latko::python
