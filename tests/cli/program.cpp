#include "cli/program.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>

#include <gtest/gtest.h>

namespace latko::test {
namespace {

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "' ";
}

std::string launcher_for(int ranks) {
  return ranks > 1 ? setting("LATKO_TEST_MPIRUN") + " " + std::to_string(ranks) + " " : "";
}

std::string drain(int descriptor) {
  std::string text;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(descriptor, buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), count);
  }
  return text;
}

}  // namespace

Launch in_folder(const TemporaryFolder& folder, int ranks) {
  return {ranks, "cd " + shell_word(folder / "") + "&&"};
}

Outcome run_program(const std::string& program, const Arguments& arguments, const Launch& launch) {
  const TemporaryFolder folder;
  std::string errors = folder / "err";
  const int terminal = launch.terminal ? posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK) : -1;
  if (launch.terminal && grantpt(terminal) == 0 && unlockpt(terminal) == 0)
    errors = ptsname(terminal);

  std::string command = launch.environment + " " + launcher_for(launch.ranks) + shell_word(program);
  for (const std::string& argument : arguments) command += shell_word(argument);
  command += "</dev/null >" + shell_word(folder / "out") + "2>" + shell_word(errors);
  // NOLINTNEXTLINE(bugprone-command-processor): it is run as a user runs it.
  const int status = std::system(command.c_str());

  Outcome outcome{WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(folder / "out"),
                  launch.terminal ? drain(terminal) : read_file(errors)};
  if (launch.terminal) close(terminal);
  return outcome;
}

Outcome interfere_with_chain(const Arguments& arguments, const TemporaryFolder& folder,
                             const std::string& script, int ranks) {
  const std::string whole = ": >log; " + launcher_for(ranks) +
                            "\"$@\" 2>log & job=$!; "
                            "until [ $(grep -cE '^(trajectory|configuration) [0-9]+ of' log) -ge 3 "
                            "] || ! kill -0 $job; do sleep 0.02; done; " +
                            script;
  return run_program("sh", Arguments{"-c", whole, "sh", setting("LATKO_TEST_PROGRAM")} + arguments,
                     in_folder(folder));
}

void expect_refusal(const Arguments& arguments, const std::string& words, const Launch& launch) {
  const Outcome outcome = run_latko(arguments, launch);
  EXPECT_EQ(outcome.status, 2) << words;
  EXPECT_EQ(outcome.out, "");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, outcome.err);
  EXPECT_EQ(outcome.err.find("latko: "), outcome.err.rfind("latko: ")) << outcome.err;
}

void expect_agreement(const Json& actual, const Json& expected) {
  const Json values = actual.flatten();
  const Json references = expected.flatten();
  for (const auto& item : references.items()) {
    const auto reference = item.value().get<double>();
    const std::string& key = item.key();
    // These are complex numbers, whose imaginary parts may be only rounding.
    const auto is_in = [&](const char* list) { return key.rfind(list, 0) == 0; };
    if (is_in("/polyakov/") || is_in("/mesons/") || is_in("/baryons/")) {
      const Json::json_pointer pair = Json::json_pointer(key).parent_pointer();
      const auto number = [&](const Json& json) {
        return std::complex<double>(json.at(pair).at(0), json.at(pair).at(1));
      };
      EXPECT_LE(std::abs(number(actual) - number(expected)), 1e-8 * std::abs(number(expected)))
          << key;
      continue;
    }
    EXPECT_NEAR(values.at(key).get<double>(), reference, 1e-8 * std::abs(reference)) << key;
  }
}

Json run_for_json(Arguments arguments, const Launch& launch) {
  // What follows a "--" is not for latko.
  arguments.insert(std::find(arguments.begin(), arguments.end(), "--"), "--json");
  const Outcome outcome = run_latko(arguments, launch);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return Json::parse(outcome.out);
}

}  // namespace latko::test
