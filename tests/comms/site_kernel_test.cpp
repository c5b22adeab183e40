#include <latko/comms/site_kernel.hpp>
#include <latko/core/field_views.hpp>

#include "support/gauge_transform.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(SiteKernel);

using Spinor = site::Spinor<2>;
using Link = site::ColorMatrix<2>;

double distance(const Field<double>& a, const Field<double>& b) {
  const auto difference = copy_of<double>(a);
  axpby(difference, -1, b, 1);
  const Scalars norms = norm2(difference);
  return std::sqrt(*std::max_element(norms.begin(), norms.end()));
}

Formula numbering(const Geometry& geometry, double offset) {
  return [=](const Coordinate& x, int member, int i) {
    return Number(offset + static_cast<double>(index_of(x, geometry.size())), 10 * member + i);
  };
}

// nvcc takes no kernel within a test's body, which is a private member.

void copy_from(const Field<double>& out, const SiteReader<Spinor>& in, const Coordinate& shift) {
  const SiteWriter<Spinor> result(out);
  for_each_site(
      "shift", out, LATKO_SITE(x) {
        result(x) = in(
            x.shifted(0, shift[0]).shifted(1, shift[1]).shifted(2, shift[2]).shifted(3, shift[3]));
      });
}

Field<double> laplacian(const GaugeField& gauge, const Field<double>& in) {
  Field<double> out(in.geometry(), in.shape());
  const SiteReader<Link> u(gauge, 1);
  const SiteReader<Spinor> psi(in, 1);
  const SiteWriter<Spinor> result(out);
  for_each_site(
      "laplacian", out, LATKO_SITE(x) {
        auto sum = -8 * psi(x);
        for (int mu = 0; mu < kDimensions; ++mu)
          sum += forward(u, psi, x, mu) + backward(u, psi, x, mu);
        result(x) = sum;
      });
  return out;
}

double squared_gradient(const GaugeField& gauge, const Field<double>& in) {
  const SiteReader<Link> u(gauge);
  const SiteReader<Spinor> psi(in, 1);
  return sum_over_sites(
      "gradient", {in.geometry(), kDimensions}, LATKO_SITE(x) {
        const auto difference = u(x) * psi(x + x.vector, 0) - psi(x, 0);
        return real_dot(difference, difference);
      });
}

/// For each time, the number of calls, and the sum of the time after and of a plane wave along x.
std::vector<std::array<Number, 2>> counts(const Sites& sites) {
  const double p = 2 * M_PI / sites.geometry.size()[0];
  return sum_by_time_slice(
      "counts", sites, LATKO_SITE(x) {
        return Array<site::Complex, 2>{{{broadcast<site::Real>(1), (x + kTime).coordinate(kTime)},
                                        exp_i(p * x.coordinate(0))}};
      });
}

/// It is not finite where a lane holds no site.
void normalize(const Field<double>& field) {
  const SiteReader<Spinor> psi(field);
  const SiteWriter<Spinor> out(field);
  for_each_site(
      "normalize", field,
      LATKO_SITE(x) { out(x) = 1 / square_root(real_dot(psi(x), psi(x))) * psi(x); });
}

void write_next_site(const Field<double>& field, int mu) {
  const SiteWriter<Spinor> out(field);
  for_each_site(
      "stray", field, LATKO_SITE(x) { out(x + mu) = Spinor{}; });
}

void number_through_view(const Field<double>& field) {
  const FieldView<double> view(field);
  const Coordinate origin = field.geometry().origin();
  const Coordinate size = field.geometry().size();
  Kokkos::parallel_for(
      "number", view.data.extent(0), KOKKOS_LAMBDA(int tile) {
        for (int slot = 0; slot < view.data.extent_int(1); ++slot) {
          if (!view.has_site(tile, slot)) continue;
          for (int i = 0; i < view.data.extent_int(3); ++i) {
            view.data(tile, slot, 0, i, 0) =
                static_cast<double>(index_of(origin + view.coordinate(tile, slot), size));
            view.data(tile, slot, 0, i, 1) = i;
          }
        }
      });
}

TEST_P(SiteKernel, ReadsNeighboursAcrossRanksAndCornersAsTheFieldChanges) {
  const Field<double> in(geometry, spinor_shape(2, 2));
  const Field<double> out(geometry, in.shape());
  const SiteReader<Spinor> reader(in, 5);
  double offset = 0;
  for (const Coordinate& shift :
       {Coordinate{1, 0, 0, 0}, {0, 0, 0, -1}, {-1, 1, -1, 1}, {2, -3, 5, -5}}) {
    const Formula formula = numbering(geometry, ++offset);
    copy_from_host(in, tabulate(geometry, in.shape(), formula));
    const auto allocations = profile().allocations;
    copy_from(out, reader, shift);
    if (offset > 1) {
      EXPECT_EQ(profile().allocations, allocations);
    }
    EXPECT_EQ(copy_to_host(out), tabulate(geometry, in.shape(),
                                          [&](Coordinate x, int member, int i) {
                                            for (int mu = 0; mu < kDimensions; ++mu)
                                              x = shifted(x, mu, shift[mu], geometry.size());
                                            return formula(x, member, i);
                                          }))
        << shift;
  }
}

TEST_P(SiteKernel, GivesACovariantLaplacianThatIsMinusTheSquaredGradient) {
  const GaugeTransform g(geometry, 2);
  const auto psi = random_field(geometry, spinor_shape(2), 1);
  const auto image = laplacian(g.original(), psi);
  EXPECT_LT(distance(laplacian(g.transformed(), g(psi)), g(image)),
            1e-14 * std::sqrt(norm2(image)[0]));
  EXPECT_NEAR(inner_product(psi, image).real() / squared_gradient(g.original(), psi), -1, 1e-13);
}

TEST_P(SiteKernel, SumsEachSiteOnceInItsTimeSlice) {
  const int times = geometry.size()[kTime];
  const double slice = static_cast<double>(geometry.volume()) / times;
  const auto all = counts({geometry, 3});
  const auto odd = counts({geometry, 1, Parity::odd});
  ASSERT_EQ(all.size(), times);
  for (int t = 0; t < times; ++t) {
    EXPECT_EQ(all[t][0], 3 * slice * Number(1, (t + 1) % times));
    EXPECT_EQ(odd[t][0], slice / 2 * Number(1, (t + 1) % times));
    EXPECT_LT(std::abs(all[t][1]), 1e-13 * slice);
  }
}

TEST_P(SiteKernel, LeavesEmptyLanesZero) {
  const auto psi = random_field(geometry, spinor_shape(2), 1);
  normalize(psi.even());
  normalize(psi.odd());
  EXPECT_NEAR(norm2(psi)[0] / static_cast<double>(geometry.volume()), 1, 1e-14);
}

TEST_P(SiteKernel, RefusesWhatWouldGiveWrongNumbers) {
  const Field<double> in(geometry, spinor_shape(2));
  const Field<double> out(geometry, in.shape());
  const SiteReader<Spinor> reader(in, 1);
  EXPECT_REFUSED(copy_from(out, reader, {0, 2, 0, 0}), "reach");
  EXPECT_REFUSED(write_next_site(out, 0), "writes another site");
  EXPECT_REFUSED(write_next_site(out, 4), "an axis that does not exist");
  EXPECT_REFUSED(copy_from(in, reader, {1, 0, 0, 0}), "writes a field whose neighbours it reads");
  EXPECT_REFUSED(copy_from(Field<double>(geometry, spinor_shape(2, 2)), reader, {}), "vector");
  EXPECT_REFUSED(copy_from(out, SiteReader<Spinor>(in.odd()), {}), "not on the sites");
  EXPECT_REFUSED(SiteReader<Spinor>(in.odd(), 1), "all sites");
  EXPECT_REFUSED(SiteReader<Spinor>(in, -1), "negative");
  EXPECT_REFUSED(SiteReader<Link>(GaugeField(geometry, 3)), "number of colours");
}

TEST_P(SiteKernel, CanBeAKokkosKernelOnAFieldsOwnMemory) {
  const Field<double> set(geometry, spinor_shape(3, 3));
  number_through_view(set.vector(1).odd());
  number_through_view(set.vector(1).even());
  number_through_view(set.vector(2));
  const auto expected = make_field(geometry, set.shape(), [&](const Coordinate& x, int v, int i) {
    return v == 0 ? 0 : numbering(geometry, 0)(x, 0, i);
  });
  EXPECT_EQ(distance(set, expected), 0);
}

}  // namespace
}  // namespace latko::test
