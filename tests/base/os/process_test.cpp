#include "base/os/process.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>

#include "base/os/channel.hpp"
#include "base/os/memory.hpp"

namespace thetahat {

using namespace os;

namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

void hang() {
  while (true) pause();
}

TEST(Process, SharesOnlySharedMemoryWithItsParent) {
  const SharedArray<double> shared(3);
  double own = 0;
  Process child([&] { shared[1] = own = 2.5; });
  EXPECT_TRUE(child.wait().succeeded());
  EXPECT_THAT(shared.items(), ElementsAre(0, 2.5, 0));
  EXPECT_EQ(own, 0);
}

TEST(Process, TellsAnExitFromACrashAndFromAKill) {
  const ExitStatus exited = Process([] { _exit(3); }).wait();
  EXPECT_EQ(exited.code, 3);
  EXPECT_EQ(exited.signal, 0);

  const ExitStatus crashed = Process([] { std::raise(SIGUSR1); }).wait();
  EXPECT_EQ(crashed.signal_name(), "User defined signal 1");
  EXPECT_FALSE(crashed.was_killed());
  EXPECT_FALSE(crashed.succeeded());

  EXPECT_TRUE(Process(hang).kill().was_killed());
}

TEST(Process, KeepsItsStatusWhenKilledAfterItsEnd) {
  Process child([] { _exit(3); });
  child.wait();
  EXPECT_EQ(child.kill().code, 3);
}

TEST(Process, NeverUnwindsIntoItsParentsCode) {
  Process child([] {
    contain_output_and_crashes();
    close(STDERR_FILENO);
    throw std::runtime_error("unhandled");
  });
  EXPECT_EQ(child.wait().signal, SIGABRT);
}

TEST(Process, EndsWithItsObject) {
  const SharedArray<pid_t> id(1);
  const auto ends = Channel::pair();
  {
    const Process child([&] {
      id[0] = getpid();
      ends.second.send(Message().add(true));
      hang();
    });
    ASSERT_TRUE(ends.first.wait_for_input(1h));
    EXPECT_EQ(kill(id[0], 0), 0);
  }
  EXPECT_EQ(kill(id[0], 0), -1);
}

TEST(Process, EndsWhenItsParentIsKilled) {
  auto ends = Channel::pair();
  Process child([&] {
    const Process grandchild([&] {
      ends.second.send(Message().add(true));
      hang();
    });
    hang();
  });
  { const Channel closed = std::move(ends.second); }
  bool has_started = false;
  ASSERT_TRUE(ends.first.receive(has_started));
  child.kill();
  // The channel ends only when the grandchild, which holds its other end, has died too.
  EXPECT_FALSE(ends.first.receive(has_started));
}

TEST(Process, HasAPeakOfMemoryThatCoversWhatItTouched) {
  constexpr std::size_t bytes = 30'000'000;
  const auto ends = Channel::pair();
  const Process child([&] {
    const std::string touched(bytes, 'x');
    ends.second.send(Message().add(touched.back()));
    hang();
  });
  ASSERT_TRUE(ends.first.wait_for_input(1h));
  EXPECT_GT(child.peak_memory(), bytes);
}

TEST(Channels, AreReadyWithInputOrWithAClosedEnd) {
  const auto silent = Channel::pair(), speaking = Channel::pair();
  const Channel closed = Channel::pair().first;
  speaking.second.send(Message().add_list(std::string("word")));
  const std::array<const Channel*, 4> watched{&silent.first, &speaking.first, nullptr, &closed};
  EXPECT_THAT(Channel::wait_for_any(watched, 1h), ElementsAre(false, true, false, true));
  EXPECT_FALSE(silent.first.wait_for_input(1ms));

  std::string word;
  EXPECT_TRUE(speaking.first.receive_list(word));
  EXPECT_EQ(word, "word");
  EXPECT_FALSE(closed.send(Message().add(1)));
}

TEST(ShellCommand, GivesBothStreamsAndTheStatus) {
  const CommandResult result = run_shell_command("echo out; echo err >&2; exit 4");
  EXPECT_EQ(result.output, "out\nerr\n");
  EXPECT_EQ(result.status.code, 4);
  EXPECT_FALSE(result.was_not_found());
  EXPECT_TRUE(run_shell_command("./no-such-program").was_not_found());
}

}  // namespace
}  // namespace thetahat
