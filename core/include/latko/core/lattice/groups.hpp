// Gauge groups and representations at run time. detail/lattice/group_list.hpp has the list.
#pragma once

#include <string_view>

namespace latko {

class Group {
 public:
  /// SU(colors). Throws an InputError if latko lacks it.
  Group(int colors);

  /// The size of its matrices.
  int colors() const;
  /// As "SU(3)".
  std::string_view name() const { return name_; }

  bool operator==(const Group& other) const { return name_ == other.name_; }
  bool operator!=(const Group& other) const { return name_ != other.name_; }

 private:
  std::string_view name_;
};

/// The adjoint link is the real matrix 2 tr(T^a U T^b U†). The generators are half the Pauli or
/// Gell-Mann matrices, in their usual order.
enum class Representation { fundamental, adjoint };

/// The number of colour components of a fermion. Throws an InputError if latko lacks the pair.
int dimension_of(Representation rep, Group group);

}  // namespace latko
