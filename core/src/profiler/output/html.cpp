// report.html, which loads nothing. Its one script sorts the tables.

#include <fmt/format.h>

#include <latko/core/detail/report/html_page.hpp>
#include <latko/core/detail/report/text.hpp>

#include "profile_report.hpp"

namespace latko::detail {
namespace {

constexpr std::size_t kMostRows = 200;

constexpr const char* kStyle = R"(
th button { all: unset; cursor: pointer; }
th button:hover, th button:focus-visible { text-decoration: underline; }
th[aria-sort=ascending]::after { content: ' \25b2'; }
th[aria-sort=descending]::after { content: ' \25bc'; }
.sorted .short, .path { display: none; }
.sorted .path { display: inline; }
)";

// A third click brings back the first order, which for the phases is their tree.
constexpr const char* kScript = R"(
for (const table of document.querySelectorAll('table')) {
  const body = table.tBodies[0], rows = [...body.rows], heads = [...table.tHead.rows[0].cells];
  heads.forEach((head, column) => head.addEventListener('click', () => {
    const isText = head.classList.contains('text');
    const turns = isText ? ['ascending', 'descending'] : ['descending', 'ascending'];
    const order = turns[turns.indexOf(head.getAttribute('aria-sort')) + 1];
    for (const other of heads) other.removeAttribute('aria-sort');
    if (order) head.setAttribute('aria-sort', order);
    table.classList.toggle('sorted', Boolean(order));
    const rising = (a, b) => isText
      ? (a.title || a.textContent).localeCompare(b.title || b.textContent, 'en', {numeric: true})
      : a.dataset.value - b.dataset.value;
    const sign = {ascending: 1, descending: -1}[order] || 0;
    body.append(...[...rows].sort((a, b) => sign * rising(a.cells[column], b.cells[column])));
  }));
}
)";

std::string cell_html(const Cell& cell, bool is_branch) {
  if (cell.value)
    return fmt::format("<td data-value='{}'>{}</td>", *cell.value, escape_markup(cell.text));
  const bool has_more = !cell.whole.empty() && cell.whole != cell.text;
  return fmt::format("<td class='text'{}>{}</td>",
                     has_more ? " title='" + escape_markup(cell.whole) + "'" : "",
                     is_branch ? element("span", cell.text, " class='short'") +
                                     element("span", cell.whole, " class='path'")
                               : escape_markup(cell.text));
}

std::string table_html(const Table& table) {
  std::string html = "<div class='wide'><table><thead>\n<tr>";
  for (std::size_t i = 0; i < table.head.size(); ++i)
    html += fmt::format("<th{}>{}</th>", i < table.text_columns ? " class='text'" : "",
                        element("button", table.head[i]));
  html += "</tr>\n</thead><tbody>\n";
  for (const auto& row : table.rows) {
    html += "<tr>";
    for (const Cell& cell : row) html += cell_html(cell, table.topic == Table::phases);
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

}  // namespace

std::string report_html(const ProfileResult& profile) {
  std::string html = "<dl>\n";
  for (const auto& row : setting_of(profile))
    html += element("dt", row[0]) + element("dd", row[1]) + "\n";
  html += "</dl>\n<h2>Findings</h2>\n<ul>\n";
  for (const std::string& finding : profile.findings) html += element("li", finding) + "\n";
  html += profile.findings.empty() ? "<li>Nothing stands out.</li></ul>\n" : "</ul>\n";

  html += "<h2>Timeline</h2>\n" + timeline_svg(profile) +
          "<p>Point at the timeline for names. Click the head of a column to sort by it.</p>\n";
  for (const Table& table : tables_of(profile, kMostRows))
    html += element("h2", table.title) + "\n" + plots_for(table.topic, profile) + table_html(table);
  return html_page("Profile of " + profile.title, html, kStyle, kScript);
}

}  // namespace latko::detail
