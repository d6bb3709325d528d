#include "end_to_end/batches/batch.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <iterator>
#include <thread>

namespace thetahat::testing {

const std::string mixed_study = R"toml(
seed = 5
replications = 50
[constants]
a = 0
b = 2
[grid]
n = [8, 60]
[data]
rows = "n"
simulate = "x ~ normal(0, 1); y ~ bernoulli(inv_logit(a + b*x))"
[[method]]
name = "normal"
model = "x ~ normal"
truth = { mean = 0, sd = 1 }
[[method]]
name = "logistic"
model = "y ~ bernoulli(inv_logit(a + b*x))"
parameters = ["a", "b"]
)toml";

const std::string normal_study = R"toml(
replications = 1000
[constants]
mean = 1
sd = 2
[data]
rows = 100
simulate = "x ~ normal(mean, sd)"
[[method]]
model = "x ~ normal"
)toml";

std::string uniform_study(int replications, const std::string& settings) {
  return fmt::format("replications = {}\n{}\n", replications, settings) + R"toml(
[constants]
mu = 0.5
[data]
rows = 1
simulate = "x ~ uniform(0, 1)"
[[method]]
name = "sound"
estimator = "statistic"
derive = { mu = "mean(x)" }
)toml";
}

std::string faulty_method(const std::string& name, Fault fault, double above) {
  return fmt::format(
      "[[method]]\nname = \"{}\"\nestimator = {{ name = 'c_faulty', fault = {}, above = {} }}\n",
      name, static_cast<int>(fault), above);
}

Strings operator+(Strings words, const Strings& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

std::map<std::string, std::size_t> tables_in(const fs::path& results) {
  const Outcome exported = run_program({"export", results});
  if (exported.status != 0) throw std::runtime_error(exported.err);
  std::map<std::string, std::size_t> hashes;
  for (const fs::directory_entry& entry : fs::directory_iterator(results)) {
    const fs::path& file = entry.path();
    if (file.extension() != ".csv") continue;
    hashes[file.filename()] = std::hash<std::string>()(contents(file));
  }
  return hashes;
}

Outcome run_shell(const std::string& command) {
  const ScratchFolder streams;
  const int status = std::system(
      fmt::format("exec </dev/null >'{0}/1' 2>'{0}/2'; {1}", streams.path().string(), command)
          .c_str());
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          contents(streams.path() / "1"), contents(streams.path() / "2")};
}

bool eventually(const std::function<bool()>& condition) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  while (!condition()) {
    const Clock::duration waited = Clock::now() - start;
    if (waited > std::chrono::minutes(1)) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2) + waited / 20);
  }
  return true;
}

std::vector<int> children_of(int process) {
  std::istringstream listed(contents(fmt::format("/proc/{0}/task/{0}/children", process)));
  return {std::istream_iterator<int>(listed), {}};
}

bool is_alive(int process) {
  const std::string status = contents(fmt::format("/proc/{}/status", process));
  return !status.empty() && status.find("State:\tZ") == std::string::npos;
}

fs::path Batch::shard(const std::string& out, int number, int count) const {
  return path(out) / fmt::format("study.shard-{}-of-{}", number, count);
}

std::map<std::string, std::size_t> Batch::plain_tables(const Strings& options) const {
  run("plain", options + Strings{"--fresh"});
  return tables_in(results("plain"));
}

}  // namespace thetahat::testing
