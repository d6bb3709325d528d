// A study's plots and opening sentences, on results that are made so as to have exact answers.
#include "report/figures/study_figures.hpp"

#include <gmock/gmock.h>

#include "report/page/answer.hpp"
#include "study/store/sample_results.hpp"
#include "support/scratch_folder.hpp"

namespace thetahat::testing {

using namespace report;

namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Shape = plots::Mark::Shape;

/// Errors of bias + spread and bias - spread in turn, from a truth of 0, with intervals of +- 1.
SampleFits alternating(double bias, double spread, std::size_t count = 100) {
  SampleFits fits;
  for (std::size_t i = 0; i < count; ++i) {
    const double estimate = bias + (i % 2 == 0 ? spread : -spread);
    fits.push_back({{{estimate, 0.5, estimate - 1, estimate + 1, 0}}});
  }
  return fits;
}

class StudyFigures : public ::testing::Test {
 protected:
  void add(const std::string& level, const std::vector<SampleFits>& methods, double rows = 10) {
    store::ScenarioEntry& scenario =
        catalogue.scenarios.emplace_back(store::ScenarioEntry{"data", {level}});
    for (const SampleFits& fits : methods) {
      const std::string name(1, static_cast<char>('A' + scenario.cells.size()));
      scenario.cells.push_back({name, level + name, {{"mu", 0, true, true, 1 / rows}}});
      store::Block block = block_of(fits, {0, fits.size()});
      std::ranges::fill(block.column(store::FitField::rows), rows);
      store.add(level + name, block.range(), packed(block));
      catalogue.replications = fits.size();
    }
  }

  void study() {
    const FactorialDesign design(catalogue);
    StudyFindings findings(design);
    StudyAnswer answer(design);
    for (std::size_t s = 0; s < catalogue.scenarios.size(); ++s) {
      const auto cells = measures::measure_scenario(
          store, catalogue.scenarios[s], catalogue.replications,
          [&](std::size_t m, const store::Block& chunk) { findings.add_chunk(s, m, chunk); });
      for (std::size_t m = 0; m < cells.size(); ++m) findings.add(s, m, cells[m].performance);
      answer.add(s, cells);
    }
    illustrate_study(findings, page);
    page.answer = answer.sentences(findings);
  }

  const plots::Panel& panel(const std::string& name, std::size_t place = 0) const {
    const auto found = std::ranges::find(page.illustrations, name, &Illustration::name);
    return page.illustrations.at(found - page.illustrations.begin()).chart.panels.at(place);
  }

  static std::vector<plots::Mark> marks(const plots::Panel& panel, Shape shape) {
    std::vector<plots::Mark> all = panel.marks;
    std::erase_if(all, [=](const plots::Mark& mark) { return mark.shape != shape; });
    return all;
  }

  ScratchFolder folder;
  store::Store store = store::Store::open_to_write(folder.path(), false);
  store::Catalogue catalogue{.factors = {"n"}};
  Page page;
};

TEST_F(StudyFigures, PlotMeasuresInTheOrderOfTheFactorWithTheirErrors) {
  add("20", {alternating(0.25, 0.5)});
  add("5", {alternating(0.5, 0.5)});
  study();
  const plots::Panel& bias = panel("performance-mu");
  const plots::Mark dots = marks(bias, Shape::dots).at(0),
                    bars = marks(bias, Shape::segments).at(0);
  EXPECT_THAT(dots.at, ElementsAre(::testing::FieldsAre(5, 0.5), ::testing::FieldsAre(20, 0.25)));
  EXPECT_NEAR(bars.to[0].y, 0.5 + 1.96 * 0.5 / std::sqrt(99), 1e-12);
}

TEST_F(StudyFigures, DivideTheMseIntoBiasAndVariance) {
  add("5", {alternating(3, 4)});
  study();
  const std::vector<plots::Mark> parts = marks(panel("mse-mu"), Shape::boxes);
  EXPECT_DOUBLE_EQ(parts.at(0).to[0].x, 9);
  EXPECT_DOUBLE_EQ(parts.at(1).at[0].x, 9);
  EXPECT_DOUBLE_EQ(parts.at(1).to[0].x, 25);
  // The two values are too few for bins.
  EXPECT_THAT(
      marks(panel("sampling-mu"), Shape::segments).at(0).at,
      ElementsAre(::testing::Field(&plots::Point::x, -1), ::testing::Field(&plots::Point::x, 7)));
}

TEST_F(StudyFigures, GiveTheSlopeOfTheErrorAndItsBound) {
  for (const double n : {4, 16, 64})
    add(std::to_string(n), {alternating(0, 2 / std::sqrt(n)), alternating(0, 1 / n)}, n);
  study();
  const plots::Panel& convergence = panel("convergence");
  EXPECT_EQ(convergence.keys.at(0).text, "slope −0.5 (0)");
  EXPECT_EQ(convergence.keys.at(1).text, "slope −1 (0)");
  EXPECT_THAT(convergence.marks.at(0).at[1], ::testing::FieldsAre(16, 0.25));
}

TEST_F(StudyFigures, ZipMissesAboveHitsAndLeaveAGapForMissingIntervals) {
  SampleFits fits = alternating(0, 0.5);
  for (std::size_t i = 0; i < 10; ++i) fits[i].estimates[0] = {3, 1, 2, 4, 0};
  for (std::size_t i = 10; i < 15; ++i) fits[i].estimates[0] = {0, none, none, none, 0};
  add("5", {fits});
  study();
  const std::vector<plots::Mark> zip = marks(panel("zip-mu"), Shape::segments);
  EXPECT_EQ(zip.at(0).at.size(), 85);
  EXPECT_EQ(zip.at(1).at.size(), 10);
  EXPECT_THAT(zip[1].at.front(), ::testing::FieldsAre(2, 0.855));
  EXPECT_EQ(page.answer.at(0), "The 95% intervals cover too seldom: 85% for mu.");
}

TEST_F(StudyFigures, ShowAndSayWhichPosteriorIsNotCalibrated) {
  SampleFits right, wrong;
  for (int i = 0; i < 1000; ++i) {
    const double u = (i + 0.5) / 1000;
    right.push_back({{{0, 1, -1, 1, u, u}}});
    wrong.push_back({{{0, 1, -1, 1, u, u / 2}}});
  }
  add("5", {right, wrong});
  study();
  const std::vector<plots::Mark> curves = marks(panel("calibration-mu"), Shape::line);
  EXPECT_NEAR(curves.at(0).at[30].y, 0, 1e-12);
  EXPECT_NEAR(curves.at(1).at[30].y, 0.3, 1e-12);
  // 1.3581 is the 95% point of the Kolmogorov distribution.
  EXPECT_NEAR(marks(panel("calibration-mu"), Shape::boxes).at(0).to[0].y, 1.3581 / std::sqrt(1000),
              1e-6);
  EXPECT_THAT(page.answer.at(0),
              HasSubstr("mu by “B” is not calibrated: its probabilities are out by up to 0.50"));
}

TEST_F(StudyFigures, NameAWinnerOnlyWhereItsLeadIsClear) {
  add("5", {alternating(0, 0.5), alternating(0, 0.25)});
  add("6", {alternating(0.3, 0.5), alternating(-0.29, 0.5)});
  study();
  EXPECT_EQ(page.answer.at(1),
            "The RMSE for mu is least with “B” in every scenario (clearly in 1).");
}

TEST_F(StudyFigures, DoNotTakeFailingOnHardDataForAClearLead) {
  SampleFits all = alternating(0, 0.5), easy = all;
  all[0].estimates[0].estimate = 3;
  easy[0].status = Status::not_converged;
  add("5", {all, easy});
  study();
  EXPECT_EQ(page.answer.at(1),
            "No method is clearly best by the RMSE for mu, over the fits that did not fail.");
  EXPECT_EQ(marks(panel("failures"), Shape::dots).at(1).at[0].x, 0.01);
}

TEST_F(StudyFigures, SayHowManyValuesCannotBeDrawn) {
  add("5", {alternating(inf, 1)});
  add("6", {alternating(0, 1)});
  study();
  EXPECT_EQ(panel("performance-mu").subtitle, "1 value missing or infinite");
}

TEST(CoverageCheck, AllowsForHowManyCoveragesThereAre) {
  store::Catalogue catalogue{.scenarios = {{.cells = {{.estimands = {{"mu"}}}}}}};
  // By R's pbinom, at most 88 of 100 has the chance 0.004, and at most 80 has 1e-7.
  EXPECT_TRUE(measures::CoverageCheck(catalogue).falls_short({0.88, 0, 100}));
  catalogue.scenarios.resize(1000, catalogue.scenarios[0]);
  EXPECT_FALSE(measures::CoverageCheck(catalogue).falls_short({0.88, 0, 100}));
  EXPECT_TRUE(measures::CoverageCheck(catalogue).falls_short({0.8, 0, 100}));
}

}  // namespace
}  // namespace thetahat::testing
