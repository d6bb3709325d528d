// Any program as an estimator.
#include <array>
#include <map>
#include <memory>

#include "program.hpp"
#include "protocol.hpp"

namespace thetahat::command {
namespace {

class Command {
 public:
  static constexpr auto name = "command";
  static constexpr auto summary = "Any program, such as an R or Python script";
  static constexpr auto flags = TH_ESTIMATOR_ALL_COLUMNS | TH_ESTIMATOR_VALUES;
  static constexpr std::array options{
      sdk::list_option(TH_OPTION_PROGRAM, "run", "the program and its arguments"),
      sdk::list_option(TH_OPTION_TEXTS, "estimands", "the names of what it estimates"),
      sdk::list_option(TH_OPTION_COLUMNS, "columns", "the columns to send, if not all")};

  explicit Command(const sdk::EstimatorSetup& setup)
      : model_(setup.model()),
        data_(setup.data()),
        arguments_(setup.options().list("run")),
        estimands_(setup.options().list("estimands")) {
    if (arguments_.empty() || estimands_.empty()) {
      throw std::invalid_argument(
          R"(it needs run = ["Rscript", "fit.R"] and estimands = ["mu"], say)");
    }
    find_program(arguments_[0], data_.folder());
    for (const std::string& estimand : estimands_) setup.declare(estimand.c_str());
  }

  void fit(sdk::FitResult result) {
    try {
      read_answer(ask(write_request(model_, data_, estimands_, result)), estimands_, result,
                  shared().loaded);
    } catch (const ProgramEnded& ended) {
      shared().program.reset();
      throw sdk::Failure(TH_FAILURE_CRASHED, ended.what());
    } catch (const NoAnswer&) {
      shared().program.reset();
      throw;
    } catch (const std::exception&) {
      name_loaded_files();
      throw;
    }
    name_loaded_files();
  }

 private:
  struct SharedProgram {
    std::unique_ptr<Program> program;
    std::vector<std::string> loaded;  ///< the files that it has named, each in only one answer
  };

  void name_loaded_files() {
    const std::vector<std::string>& loaded = shared().loaded;
    while (files_named_ < loaded.size()) data_.depend_on_file(loaded[files_named_++].c_str());
  }

  /// A signal from outside, as when a scheduler ends the job, need not be the program's fault.
  std::string ask(const std::string& request) const {
    try {
      return started().exchange(request);
    } catch (const ProgramKilled&) {
      shared().program.reset();
      return started().exchange(request);
    }
  }

  Program& started() const {
    std::unique_ptr<Program>& program = shared().program;
    if (!program) program = std::make_unique<Program>(arguments_, data_.folder());
    return *program;
  }

  /// Starting R takes far longer than most fits, so one process serves every scenario.
  SharedProgram& shared() const {
    static std::map<std::pair<std::string, std::vector<std::string>>, SharedProgram> running;
    return running[{data_.folder(), arguments_}];
  }

  sdk::Model model_;
  sdk::Data data_;
  std::vector<std::string> arguments_, estimands_;
  std::size_t files_named_ = 0;
};

THETAHAT_ESTIMATOR(Command)

}  // namespace
}  // namespace thetahat::command
