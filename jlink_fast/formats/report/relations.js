// A relation's link goes to where its evidence starts. This highlights the evidence up to its end.

main.addEventListener("click", (event) => {
  const link = event.target.closest(".relations a");
  if (!link) return;
  event.preventDefault(); // inside a notebook's frame, the link would load the notebook
  const [start, evidence] = [byId(link.hash.slice(1)), new Range()];
  evidence.setStartAfter(start);
  evidence.setEndBefore(byId(link.dataset.end));
  CSS.highlights?.set("evidence", new Highlight(evidence));
  start.scrollIntoView({ block: "nearest" });
  start.focus({ preventScroll: true });
});
