#include "support/lattices.hpp"

#include <memory>

namespace latko::test {

Geometry Lattice::geometry() const {
  Coordinate ranks{1, 1, 1, 1};
  int axis = first_axis;
  for (int left = world().size(), factor = 2; left > 1; ++factor) {
    for (; left % factor == 0; left /= factor) ranks[axis++ % kDimensions] *= factor;
  }
  Coordinate size{};
  for (int mu = 0; mu < kDimensions; ++mu) size[mu] = local_size[mu] * ranks[mu];
  return {world(), size, {ranks, path, force_halo}};
}

std::ostream& operator<<(std::ostream& out, const Lattice& lattice) { return out << lattice.name; }

std::vector<Lattice> lattices() {
  constexpr Array<bool, kDimensions> kAll{true, true, true, true};
  constexpr auto kAuto = HaloPath::automatic;
  // With 16 lanes, these fill 1, 1, 1, 1, 16, 16, 8, 16 and 4 of them.
  return {{"Smallest", {2, 2, 2, 2}, {}, kAuto, 3},
          {"SmallestWithHalos", {2, 2, 2, 2}, kAll, HaloPath::staged, 0},
          {"Sixes", {6, 6, 6, 6}, {}, kAuto, 1},
          {"SixesWithHalos", {6, 6, 6, 6}, kAll, kAuto, 2},
          {"Unequal", {4, 6, 8, 12}, {}, kAuto, 2},
          {"FoursWithHalos", {4, 4, 4, 4}, kAll, HaloPath::staged, 1},
          {"LongInX", {16, 2, 6, 2}, {true, false, false, true}, kAuto, 0},
          {"LongInT", {2, 4, 2, 16}, {false, false, true, true}, kAuto, 3},
          {"WholeFaces", {8, 2, 2, 6}, {false, true, true, false}, HaloPath::staged, 2}};
}

std::vector<double> tabulate(const Geometry& geometry, const FieldShape& shape,
                             const Formula& formula) {
  std::vector<double> values;
  for (std::int64_t site = 0; site < geometry.local_volume(); ++site) {
    const Coordinate x = geometry.origin() + coordinate_of(site, geometry.local_size());
    for (int member = 0; member < shape.vectors * shape.slices; ++member) {
      for (int component = 0; component < shape.reals / 2; ++component) {
        const Number value = formula(x, member, component);
        values.insert(values.end(), {value.real(), value.imag()});
      }
    }
  }
  return values;
}

Field<double> make_field(const Geometry& geometry, const FieldShape& shape,
                         const Formula& formula) {
  Field<double> field(geometry, shape);
  copy_from_host(field, tabulate(geometry, shape, formula));
  return field;
}

Formula as_formula(const Field<double>& field) {
  const auto values = std::make_shared<std::vector<double>>(copy_to_host(field));
  return [values, field](Coordinate x, int member, int component) {
    for (int mu = 0; mu < kDimensions; ++mu) x[mu] -= field.geometry().origin()[mu];
    const auto site = index_of(x, field.geometry().local_size());
    const auto index = (site * field.members() + member) * field.shape().reals + 2L * component;
    return Number(values->at(index), values->at(index + 1));
  };
}

Number inner_product(const Field<double>& a, const Field<double>& b) {
  const auto left = copy_to_host(a);
  const auto right = copy_to_host(b);
  Number sum = 0;
  for (std::size_t i = 0; i < left.size(); i += 2) {
    sum += Number(left[i], -left[i + 1]) * Number(right[i], right[i + 1]);
  }
  const Communicator& ranks = a.geometry().communicator();
  return {ranks.sum(sum.real()), ranks.sum(sum.imag())};
}

}  // namespace latko::test
