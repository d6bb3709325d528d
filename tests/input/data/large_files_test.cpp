// The quick ways to read a file, against the general ones.
#include <fmt/core.h>

#include <random>

#include "base/os/tasks.hpp"
#include "input/data/reading.hpp"

namespace thetahat::testing {

using namespace data;

namespace {

TEST(ShortDecimals, AreRoundedAsStrtodRoundsThem) {
  std::mt19937_64 generator(1);
  std::string file = "x\n";
  std::vector<double> wanted;
  for (int i = 0; i < 20000; ++i) {
    std::string cell = std::to_string(generator()).substr(0, 1 + generator() % 18);
    if (generator() % 4 != 0) cell.insert(1 + generator() % cell.size(), ".");
    if (generator() % 2 != 0) cell.insert(0, "-");
    file += cell + '\n';
    wanted.push_back(std::strtod(cell.c_str(), nullptr));
  }
  EXPECT_EQ(values_of_x(file), wanted);
}

std::string large_file() {
  std::string file = "x,g,note\n";
  for (int i = 0; i < 60000; ++i)
    file += fmt::format("{}.25,level {},{:50}\n{}", i, 9 - i / 7000, "", i % 999 == 0 ? "\n" : "");
  return file;
}

template <class Reading>
auto on_three_cores(Reading reading) {
  os::set_task_processes(3);
  auto result = reading();
  os::set_task_processes(1);
  return result;
}

TEST(Stretches, GiveTheTableOfOnePass) {
  const std::string file = large_file();
  const Table whole = read(file, {{"x", "g"}});
  const Table joined = on_three_cores([&] { return read(file, {{"x", "g"}}); });
  EXPECT_TRUE(joined.lines == whole.lines);
  for (std::size_t k = 0; k < 2; ++k) {
    EXPECT_TRUE(joined.columns[k].values == whole.columns[k].values);
    EXPECT_EQ(joined.columns[k].levels, whole.columns[k].levels);
  }
}

TEST(Stretches, GiveTheRefusalsOfOnePass) {
  for (const char* last : {"oops,a,b\n", "1,2\n", "Total,,\n"}) {
    const std::string file = large_file() + last;
    EXPECT_NE(refusal(file), "");
    EXPECT_EQ(on_three_cores([&] { return refusal(file); }), refusal(file));
  }
}

}  // namespace
}  // namespace thetahat::testing
