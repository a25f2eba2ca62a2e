// Links between pages. Some browsers give each local file a storage of its own, so until the
// storage is known to be shared, a link carries the marks in its fragment.

const HANDOVER = /^#(\w+)&marks=(.*)$/;
// Firefox refuses an address of more than a megabyte.
const LONGEST_HANDOVER = 900_000;

function pageAddress(report, marks, page, section) {
  const address = `${page === 1 ? report.home : `${report.prefix}${page}.html`}#${section}`;
  const entries = marks.entries();
  if (!entries.length || (marks.shared && !marks.failing)) return address;
  const handover = encodeURIComponent(JSON.stringify({ run: report.run, entries }));
  return handover.length > LONGEST_HANDOVER ? address : `${address}&marks=${handover}`;
}

function receiveMarks(report, marks) {
  const [, section, handover] = HANDOVER.exec(location.hash) ?? [];
  if (!section) return;
  const sent = parsed(new URLSearchParams(`marks=${handover}`).get("marks"));
  if (sent?.run === report.run && Array.isArray(sent.entries)) marks.merge(sent.entries);
  location.replace(`#${section}`);
}

function linkPages(report, marks) {
  for (const link of document.querySelectorAll("[data-page], [data-overview]")) {
    const { page } = link.dataset;
    const aim = () => {
      link.href = pageAddress(report, marks, Number(page ?? 1), page ? "review" : "overview");
    };
    aim();
    for (const type of ["click", "auxclick", "contextmenu"]) link.addEventListener(type, aim);
  }
  for (const input of document.querySelectorAll(".pager input")) {
    input.addEventListener("keydown", (event) => {
      const page = input.valueAsNumber;
      if (event.key === "Enter" && input.reportValidity() && page !== report.page) {
        location.assign(pageAddress(report, marks, page, "review"));
      }
    });
  }
}
