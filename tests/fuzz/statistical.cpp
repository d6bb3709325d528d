// The files of Stata, SPSS and SAS. An input is the file, and every column is read.
#include "sound_table.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace thetahat::testing;
  const thetahat::data::WantedColumns wanted{.all = true};
  if (const auto table = read({reinterpret_cast<const char*>(bytes), size}, {}, wanted))
    check(*table, wanted);
  return 0;
}
