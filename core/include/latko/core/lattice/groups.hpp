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

/// docs/conventions.md has the matrix R(U) by which a link acts in each.
enum class Representation { fundamental, adjoint, symmetric, antisymmetric };

/// The number of colour components of a fermion.
int dimension_of(Representation rep, Group group);

/// Whether every R(U) is a real matrix.
bool is_real(Representation rep, Group group);

}  // namespace latko
