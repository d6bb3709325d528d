#include "report/terminal/message_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "base/text/text.hpp"
#include "report/number_text.hpp"
#include "report/terminal/terminal.hpp"

namespace thetahat::report {

void MessageList::add(Entry entry) {
  if (places_ == most_places) {
    further_fits_[{std::string(entry.method), entry.status}] += entry.fits;
    return;
  }
  std::string message(name_of(entry.status));
  if (!entry.message.empty()) message += ": " + text::printable(entry.message);
  std::vector<Remark>& remarks = alert_.remarks;
  const auto known = std::ranges::find(remarks, message, &Remark::text);
  Remark& remark = known != remarks.end() ? *known : remarks.emplace_back(Remark{message});
  remark.items.push_back(std::move(entry.place));
  ++places_;
}

Alert MessageList::whole() const {
  Alert alert = alert_;
  if (!further_fits_.empty())
    alert.remarks.push_back({"and more, with their messages in " + file_});
  for (const auto& [kind, fits] : further_fits_) {
    alert.remarks.back().items.push_back(
        fmt::format("{}: {} {}", text::printable(kind.first), grouped(fits), name_of(kind.second)));
  }
  return alert;
}

void MessageList::print(std::ostream& out) const {
  if (places_ == 0) return;
  using enum Terminal::Emphasis;
  const Terminal terminal = Terminal::behind(out);
  out << '\n' << terminal.emphasised(alert_.heading, alert_.is_failure ? failure : heading) << '\n';
  for (const Remark& remark : whole().remarks) {
    out << terminal.paragraph(remark.text, 2);
    for (const std::string& item : remark.items) out << terminal.paragraph(item, 4);
  }
}

void MessageList::add_to(Page& page) const {
  if (places_ > 0) page.alerts.push_back(whole());
}

}  // namespace thetahat::report
