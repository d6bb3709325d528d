#include "end_to_end/batches/cluster.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace thetahat::testing {
namespace {

std::array<int, 2> free_ports() {
  std::array<int, 2> ports{}, probes{};
  for (std::size_t i = 0; i < ports.size(); ++i) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    probes[i] = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(probes[i], reinterpret_cast<sockaddr*>(&address), size) != 0) {
      throw std::runtime_error("there is no free port");
    }
    getsockname(probes[i], reinterpret_cast<sockaddr*>(&address), &size);
    ports[i] = ntohs(address.sin_port);
  }
  for (const int probe : probes) close(probe);
  return ports;
}

/// The node claims four processors whatever it has, jobs are scheduled without delay, and an
/// array's indices end at 3.
std::string configuration(const std::string& folder) {
  const std::array<int, 2> ports = free_ports();
  return fmt::format(R"(ClusterName=tests
SlurmUser=root
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={1}
SlurmdPort={2}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={0}/munge.socket
StateSaveLocation={0}
SlurmdSpoolDir={0}
SlurmctldPidFile={0}/controller.pid
SlurmdPidFile={0}/node.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
MaxArraySize=4
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=node Default=YES
)",
                     folder, ports[0], ports[1]);
}

}  // namespace

Cluster::Cluster() {
  const std::string folder = folder_.path();
  fs::permissions(folder, fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add);
  const std::string settings = folder_.write("slurm.conf", configuration(folder));
  const Outcome key = run_shell("/usr/sbin/mungekey --create --keyfile '" + folder + "/munge.key'");
  if (key.status != 0) throw std::runtime_error("`./dev test` installs Slurm: " + key.err);

  start({"/usr/sbin/munged", "--foreground", "--key-file=" + folder + "/munge.key",
         "--socket=" + folder + "/munge.socket", "--pid-file=" + folder + "/munge.pid",
         "--seed-file=" + folder + "/munge.seed"});
  eventually([&] { return fs::exists(folder + "/munge.socket"); });
  start({"/usr/sbin/slurmctld", "-D", "-f", settings});
  eventually([&] { return logs().find("Running as primary") != std::string::npos; });
  start({"/usr/sbin/slurmd", "-D", "-N", "node", "-f", settings});
  if (!eventually([&] { return shell("sinfo --noheader --format=%t").out == "idle\n"; })) {
    throw std::runtime_error("Slurm has not started:\n" + logs());
  }
}

Cluster::~Cluster() {
  EXPECT_NO_THROW(shell("scancel --partition=all"));
  for (const int daemon : daemons_) kill(daemon, SIGKILL);
  for (const int daemon : daemons_) waitpid(daemon, nullptr, 0);
}

Strings Cluster::environment() const {
  return {"PATH=/usr/bin:/bin", "SLURM_CONF=" + (folder_.path() / "slurm.conf").string()};
}

Outcome Cluster::shell(const std::string& command) const {
  return run_shell(
      fmt::format("export SLURM_CONF='{}/slurm.conf'; {}", folder_.path().string(), command));
}

bool Cluster::drains() const {
  return eventually([&] { return shell("squeue --noheader").out.empty(); });
}

std::string Cluster::logs() const { return contents(folder_.path() / "log"); }

/// It ends with the tests, however they end.
void Cluster::start(Strings daemon) {
  std::vector<char*> words;
  for (std::string& word : daemon) words.push_back(word.data());
  words.push_back(nullptr);
  daemons_.push_back(fork());
  if (daemons_.back() < 0) throw std::runtime_error("cannot start " + daemon[0]);
  if (daemons_.back() > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int log = open((folder_.path() / "log").c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  execv(words[0], words.data());
  _exit(127);
}

}  // namespace thetahat::testing
