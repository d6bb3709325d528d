// One table, in each medium.
#include <gmock/gmock.h>

#include <sstream>

#include "report/page/html.hpp"
#include "report/tables/paper_tables.hpp"
#include "report/terminal/terminal.hpp"

namespace thetahat {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using enum report::TextTable::Role;

report::TextTable sample(const std::string& name = "MLE") {
  report::TextTable table({{"method", label}, {"bias"}, {"spread", detail}, {"95% coverage"}});
  table.add({name, "-0.25 (0.03)", "1.5", "0.9"});
  table.flag("95% coverage");
  table.add({"other", "12.125 (0.004)", "inf", "0.95"});
  return table;
}

report::PageTable on_page(const report::TextTable& table) {
  return {"name", "Title", "Caption.", "file.csv", table.view()};
}

std::string printed(const report::TextTable& table, const report::Terminal& terminal) {
  std::ostringstream out;
  print_table(out << '\n', table, "file.csv", terminal);
  return out.str();
}

TEST(Terminal, DropsDetailsAndThenCutsATableIntoParts) {
  EXPECT_EQ(printed(sample(), {.width = 40}), R"(
method            bias  95% coverage
MLE     -0.25  (0.03)           0.9
other   12.125 (0.004)          0.95
... and spread: see file.csv
)");
  EXPECT_EQ(printed(sample(), {.width = 30}), R"(
method            bias  spread
MLE     -0.25  (0.03)      1.5
other   12.125 (0.004)   inf

method  95% coverage
MLE             0.9
other           0.95
)");
}

TEST(Terminal, AbridgesALongLabelButNoNumber) {
  const std::string text = printed(sample("東京 " + std::string(90, 'x') + " end"), {.width = 40});
  EXPECT_THAT(text, HasSubstr("東京 xxxxxxxxxx…xxxx end  -0.25  (0.03)\n"));
}

TEST(Terminal, ColoursAndWrapsOnlyWhereItMay) {
  EXPECT_THAT(printed(sample(), {}), Not(HasSubstr("\x1b")));
  EXPECT_THAT(printed(sample(), {.has_colour = true}), HasSubstr("\x1b[33m        0.9 \x1b[0m"));
  EXPECT_EQ((report::Terminal{10}.paragraph("one two three", 2)), "  one two three\n");
  EXPECT_EQ((report::Terminal{10, true}.paragraph("one two three", 2)), "  one two\n  three\n");
}

TEST(Latex, LinesUpDecimalPoints) {
  EXPECT_THAT(latex_table(on_page(sample())), EndsWith(R"(
\begin{tabular}{ l r@{}l@{}l r@{}l@{}l r@{}l@{}l }
\toprule
method & \multicolumn{3}{c}{bias} & \multicolumn{3}{c}{spread} & \multicolumn{3}{c}{95\% coverage} \\
\midrule
MLE & $-$0 & .25 & ~(0.03) & 1 & .5 &  & 0 & .9 &  \\
other & 12 & .125 & ~(0.004) & $\infty$ &  &  & 0 & .95 &  \\
\bottomrule
\end{tabular}
)"));
}

TEST(Latex, KeepsTextAsText) {
  EXPECT_THAT(
      latex_table(on_page(sample("[*\\input{x} & 5%$#_^^M~--\n"))),
      HasSubstr(
          R"({[}{*}\textbackslash{}input\{x\} \& 5\%\$\#\_\textasciicircum{}\textasciicircum{}M)"
          R"(\textasciitilde{}-{}-\textbackslash{}x0a & )"));
  // It would be set as a number, unescaped, if it were taken for one with an error.
  EXPECT_THAT(latex_table(on_page(sample("1 (\\x)"))), HasSubstr("1 (\\textbackslash{}x)"));
}

TEST(Markdown, KeepsTextAsText) {
  EXPECT_THAT(markdown_table(on_page(sample("<b>|[a](b)*"))), EndsWith(R"(

Title. Caption.

| method            |           bias | spread | 95% coverage |
| ----------------- | -------------: | -----: | -----------: |
| \<b\>\|\[a\](b)\* |   -0.25 (0.03) |    1.5 |          0.9 |
| other             | 12.125 (0.004) |    inf |         0.95 |
)"));
}

TEST(Html, NamesAPlotForWhichItHasNoRoom) {
  const report::Page page{.illustrations = {{}, {}, {}}};
  const std::string html = html_page(page, {{"a.svg", std::string(1'500'000, 'a')},
                                            {"b.svg", std::string(1'600'000, 'b')},
                                            {"c.svg", "<svg/>"}});
  EXPECT_LT(html.size(), 1'600'000);
  EXPECT_THAT(html, HasSubstr("no room for the plot"));
  EXPECT_THAT(html, HasSubstr("plots/b.svg"));
  EXPECT_THAT(html, HasSubstr("<svg/>"));
}

}  // namespace
}  // namespace thetahat
