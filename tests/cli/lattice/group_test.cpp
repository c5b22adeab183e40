// SU(4) and Sp(4) through the program: how a field's group is known, kept and checked.

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

TEST(Groups, RefuseAFieldThatIsNotInThem) {
  const std::string su4 = shipped("su4_a.nersc");
  expect_refusal({"inspect", su4, "--group", "sp4"}, "off Sp(4)");
  expect_refusal({"solve", "--gauge", su4, "--group", "Sp(4)", "--mass", "0"}, "off Sp(4)", {2});
  expect_refusal({"measure", "--gauge", shipped("su3_a.nersc"), "--group", "sp4"}, "not Sp(4)");
  expect_refusal({"inspect", su4, "--group", "g2"}, "SU(4), Sp(4), not g2");
  expect_refusal({"inspect", su4, "--group", "sp4", "--colors", "3"}, "has 4 colours");
  expect_refusal(
      {"measure", "--gauge", shipped("sp4_a.nersc"), "--group", "sp4", "--fix", "landau"},
      "is for SU(N)");
}

TEST(Groups, AreSuggestedForAFileThatDoesNotNameItsOwn) {
  const auto hint = [](const Arguments& arguments) {
    return run_latko(arguments).err.find("--group sp4") != std::string::npos;
  };
  EXPECT_TRUE(hint({"inspect", shipped("sp4_a.nersc")}));
  EXPECT_FALSE(hint({"inspect", shipped("sp4_a.nersc"), "--group", "su4"}));
  EXPECT_FALSE(hint({"inspect", shipped("su4_a.nersc")}));
}

TEST(Groups, SurviveEveryFormatThatCanNameThem) {
  const TemporaryFolder folder;
  for (const std::string group : {"su4", "sp4"}) {
    const std::string file = shipped(group + "_a.nersc");
    const Json original = run_for_json({"inspect", file});
    for (const std::string format : {"nersc", "ildg", "hdf5", "hirep"}) {
      const std::string out = folder / (group + format);
      const Outcome written =
          run_latko({"convert", file, out, "--format", format, "--group", group}, {2});
      const bool is_lost = group == "sp4" && format == "hirep";
      EXPECT_EQ(written.err.find("the group Sp(4)") != std::string::npos, is_lost) << written.err;
      const Json copy = run_for_json({"inspect", out});
      EXPECT_EQ(copy["group"], is_lost ? "su4" : group) << format;
      expect_agreement(copy["plaquette"], original["plaquette"]);
      EXPECT_FALSE(copy["metadata"].contains("LATKO_GROUP"));
    }
    expect_refusal({"convert", file, folder / "milc", "--format", "milc"}, "holds only SU(3)");
  }
}

TEST(Groups, KeepAChainOfTwoRepresentationsInSp4) {
  const TemporaryFolder folder;
  const std::string text =
      "[lattice]\nsize = [4, 2, 2, 4]\ngroup = 'sp4'\nstart = 'hot'\n[gauge]\nbeta = 7\n"
      "[[fermion]]\naction = 'wilson'\nflavors = 2\nmass = 0.5\nstout_steps = 1\n"
      "[[fermion]]\naction = 'clover'\nrep = 'antisymmetric'\nflavors = 1.5\nmass = 0.5\ncsw = 1\n"
      "[md]\nsteps = 6\nlength = 0.5\nreversibility_every = 2\n"
      "[run]\ntrajectories = 2\ncheckpoint = 'state.h5'\nsave = 'links'\n";
  folder.write("run.toml", text);
  run_for_json({"hmc", "run.toml", "--trajectories", "1"}, in_folder(folder));
  EXPECT_EQ(run_for_json({"hmc", "run.toml", "--resume"}, in_folder(folder, 2))["history"].size(),
            2);
  for (const char* file : {"links.2", "state.h5"})
    EXPECT_EQ(run_for_json({"inspect", folder / file})["group"], "sp4");

  const auto refuse = [&](const char* from, const char* to, const char* words) {
    folder.write("run.toml", replaced(text, from, to));
    expect_refusal({"hmc", "run.toml", "--resume"}, words, in_folder(folder));
  };
  refuse("'sp4'", "'su4'", "is of another chain");
  refuse("'sp4'", "'sp4'\ncolors = 3", "Sp(4) has 4 colours");
  refuse("'sp4'", "'so5'", "line 3");
  refuse("flavors = 2", "flavors = 0.5", "needs a real representation");
  refuse("flavors = 1.5", "flavors = 1.25", "multiple of 0.5");
  refuse("flavors = 1.5", "flavors = 1.5\ntheta = [0.5, 0, 0, 1]", "phases of 1 or -1");
  refuse("flavors = 2", "flavors = 1\nmu = 0.1", "must be even");
  refuse("flavors = 2", "flavors = 2\nmu = 0.1\nhasenbusch_mu = [0.05]", "must be larger");
}

// Equivalent representations differ only by a change of basis, which no correlator sees.
TEST(Groups, GiveEquivalentRepresentationsTheSameHadrons) {
  const auto hadrons = [](const Arguments& field, const char* rep) {
    return run_for_json(Arguments{"solve", "--action", "clover", "--csw", "1", "--mass", "0.3",
                                  "--tol", "1e-12", "--rep", rep, "--mesons", "g5,gx",
                                  "--smear-source", "1,2", "--smear-sink", "1,3"} +
                            field,
                        {2});
  };
  const Arguments sp4{"--gauge", shipped("sp4_a.nersc"), "--group", "sp4"};
  expect_agreement(hadrons(sp4, "adjoint"), {{"mesons", hadrons(sp4, "symmetric")["mesons"]}});
  // The antisymmetric of SU(3) is the conjugate, so these are the charge conjugates.
  const Arguments su3{"--gauge", "random", "--size", "4,4,2,4"};
  expect_agreement(hadrons(su3, "antisymmetric"),
                   {{"mesons", hadrons(su3, "fundamental")["mesons"]}});
  // That of SU(2) does not see the links, and has half of the colours.
  const Json singlet =
      hadrons({"--gauge", "random", "--colors", "2", "--size", "4,4,2,4"}, "antisymmetric");
  const Json free =
      hadrons({"--gauge", "unit", "--colors", "2", "--size", "4,4,2,4"}, "fundamental");
  for (int t = 0; t < 4; ++t)
    EXPECT_NEAR(2 * singlet["pion"][t].get<double>() / free["pion"][t].get<double>(), 1, 1e-9);
}

// On an Sp(4) field, the antisymmetric of SU(4) is that of Sp(4) and a singlet, and its adjoint is
// both of Sp(4)'s. So the correlators of links in blocks of 1, 3 and 5 must add up.
TEST(Groups, SplitTheRepresentationsOfSu4UnderSp4) {
  const auto rho = [](const Arguments& field, const char* rep) {
    const Json found =
        run_for_json(Arguments{"solve", "--mass", "0.3", "--mu", "0.2", "--tol", "1e-12", "--rep",
                               rep, "--mesons", "gx", "--smear-source", "1,2", "--smear-sink",
                               "1,3", "--theta", "0.3,0,0,1"} +
                     field);
    return found["mesons"]["gx"][1][0].get<double>();
  };
  const Arguments su4{"--gauge", shipped("sp4_a.nersc"), "--group", "su4"};
  const Arguments sp4{"--gauge", shipped("sp4_a.nersc"), "--group", "sp4"};
  const double five = rho(sp4, "antisymmetric");
  const double ten = rho(sp4, "symmetric");
  const double one =
      rho({"--gauge", "unit", "--colors", "2", "--size", "4,4,4,4"}, "antisymmetric");
  EXPECT_NEAR(rho(su4, "antisymmetric") / (five + one), 1, 1e-9);
  EXPECT_NEAR(rho(su4, "symmetric") / ten, 1, 1e-9);
  EXPECT_NEAR(rho(su4, "adjoint") / (five + ten), 1, 1e-9);
}

}  // namespace
}  // namespace latko::test
