// The methods of one experiment on one data set, each fitted once however many others read it.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "inference/fit/procedure.hpp"

namespace thetahat::procedures {

class Staged;

class Stages {
 public:
  struct Procedures {
    std::unique_ptr<fit::Procedure> whole;
    Staged* staged = nullptr;  ///< the one within it
  };
  using Maker = std::function<Procedures(std::size_t method, Stages& all)>;

  /// A method's procedures are made when they are first needed.
  Stages(std::size_t methods, Maker make) : make_(std::move(make)), entries_(methods) {}
  Stages(const Stages&) = delete;
  Stages& operator=(const Stages&) = delete;

  void data_changed() { ++version_; }
  Staged& staged(std::size_t method) { return *entry(method).procedures.staged; }

  const fit::Fit& fit(std::size_t method) {
    Entry& own = entry(method);
    if (own.version != version_) own.fit = &own.procedures.whole->fit();
    own.version = version_;
    return *own.fit;
  }

 private:
  struct Entry {
    Procedures procedures;
    const fit::Fit* fit = nullptr;
    std::uint64_t version = 0;
  };

  Entry& entry(std::size_t method) {
    if (!entries_[method].procedures.whole) entries_[method].procedures = make_(method, *this);
    return entries_[method];
  }

  Maker make_;
  std::vector<Entry> entries_;
  std::uint64_t version_ = 1;
};

/// The last of some stages, with all that it reads fitted anew each time: for resamples and folds.
class AllStages final : public fit::Procedure {
 public:
  AllStages(std::size_t last, Stages::Maker make)
      : last_(last), stages_(last + 1, std::move(make)) {}

  const fit::Fit& fit() override {
    stages_.data_changed();
    return stages_.fit(last_);
  }

 private:
  std::size_t last_;
  Stages stages_;
};

}  // namespace thetahat::procedures
