// Gauge groups and representations at run time. detail/lattice/group_list.hpp has the list.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace latko {

class Group {
 public:
  /// SU(colors). Throws an InputError if latko, or this build of it, lacks the group.
  Group(int colors);
  /// The same for a name such as "sp4" or "Sp(4)", in any letter case.
  static Group named(std::string_view name);

  /// The size of its matrices.
  int colors() const;
  /// As "SU(3)".
  std::string_view name() const { return name_; }
  /// As "su3", which is how options and keys spell it.
  std::string word() const;
  /// Whether it is the whole of SU(colors), and not a subgroup.
  bool is_special_unitary() const;

  bool operator==(const Group& other) const { return name_ == other.name_; }
  bool operator!=(const Group& other) const { return name_ != other.name_; }

 private:
  Group() = default;
  friend std::vector<Group> built_groups();

  std::string_view name_;
};

/// Those that this build has.
std::vector<Group> built_groups();

/// The adjoint link is the real matrix 2 tr(T^a U T^b U†). The generators are half the Pauli or
/// Gell-Mann matrices, in their usual order.
enum class Representation { fundamental, adjoint };

/// The number of colour components of a fermion. Throws an InputError if latko lacks the pair.
int dimension_of(Representation rep, Group group);

}  // namespace latko
