#include "child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include <latko/core/error.hpp>

namespace latko::cli {
namespace {

std::vector<std::string>& remembered() {
  static std::vector<std::string> variables;
  return variables;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

}  // namespace

void remember_environment() {
  for (char** variable = environ; *variable != nullptr; ++variable)
    remembered().emplace_back(*variable);
}

int run_child(const ChildProcess& child) {
  std::vector<std::string> arguments = child.arguments;
  std::vector<std::string> variables;
  for (const std::string& variable : remembered()) {
    if (child.variables.count(variable.substr(0, variable.find('='))) == 0)
      variables.push_back(variable);
  }
  for (const auto& [name, value] : child.variables)
    variables.push_back(detail::formatted("{}={}", name, value));

  constexpr int kCreate = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, child.out.c_str(), kCreate, 0666);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, child.err.c_str(), kCreate, 0666);
  pid_t process = 0;
  const int error = posix_spawnp(&process, arguments.at(0).c_str(), &files, nullptr,
                                 pointers_to(arguments).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&files);
  detail::require(error == 0, "cannot run '{}': {}", arguments[0],
                  std::generic_category().message(error));
  int status = 0;
  while (waitpid(process, &status, 0) < 0) {
    if (errno != EINTR) throw Error("lost sight of '" + arguments[0] + "'");
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace latko::cli
