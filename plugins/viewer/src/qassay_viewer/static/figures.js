"use strict";
// Figures: the server's traces, in the colours of the theme.

let plotlyLoading;

/** Its script holds the page for about a second, so what is ready is painted first. */
function loadPlotly() {
  plotlyLoading ??= new Promise((done) => {
    const inline = document.getElementById("plotly");
    const source = inline ? { text: inline.textContent } : { src: "static/plotly.js" };
    setTimeout(() => {
      document.head.append(element("script", { ...source, onload: done, onerror: done }));
      if (inline) done();
    }, 50);
  });
  return plotlyLoading;
}

function inTheme(value, colourOf, isColour = false) {
  if (typeof value === "string") return isColour && value.startsWith("--") ? colourOf(value) : value;
  if (Array.isArray(value)) return isColour ? value.map((v) => inTheme(v, colourOf, true)) : value;
  if (value === null || typeof value !== "object") return value;
  const entries = Object.entries(value);
  return Object.fromEntries(entries.map(([k, v]) => [k, inTheme(v, colourOf, k.includes("color"))]));
}

function wholeLayout(given) {
  const axis = (own) => ({
    gridcolor: "--line",
    linecolor: "--line-strong",
    zeroline: false,
    automargin: true,
    ticks: "",
    exponentformat: "e",
    ticklabelstandoff: 4,
    ...(own.type === "log" && !own.tickvals ? { minorloglabels: "complete" } : {}),
    ...own,
    title: { standoff: 8, font: { size: 12 }, ...own.title },
  });
  return {
    paper_bgcolor: "--card",
    plot_bgcolor: "--card",
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "--muted" },
    hoverlabel: { bgcolor: "--card", bordercolor: "--line-strong", font: { color: "--ink" }, align: "left" },
    hovermode: "closest",
    showlegend: false,
    uirevision: "kept", // a refresh keeps the reader's zoom
    ...given,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal", ...given.legend },
    // Wide enough for most labels: each time that plotly widens one, it draws everything again.
    margin: { l: 64, r: 16, t: given.showlegend ? 42 : 8, b: 54, ...given.margin },
    xaxis: axis({ showline: true, ...given.xaxis }),
    yaxis: axis(given.yaxis),
  };
}

async function showFigure(card) {
  const plot = card.querySelector(".plot");
  const { data, layout } = JSON.parse(card.querySelector("script").textContent);
  plot.style.height = `${layout.height}px`;
  await loadPlotly();
  if (!plot.isConnected) return;
  const style = getComputedStyle(document.documentElement);
  const themed = (value) => inTheme(value, (name) => style.getPropertyValue(name).trim());
  const isNew = !plot.classList.contains("js-plotly-plot");
  const config = { displayModeBar: false, responsive: true, showTips: false };
  try {
    await Plotly.react(plot, data.map(themed), themed(wholeLayout(layout)), config);
  } catch (error) {
    console.error(error);
    plot.after(element("p", { className: "note" }, `It cannot be drawn: ${error.message}`));
    return;
  }
  if (isNew && plot.isConnected) {
    const linkOf = (event) => event.points.find((point) => point.customdata)?.customdata;
    plot.on("plotly_click", (event) => linkOf(event) && (location.hash = linkOf(event)));
    plot.on("plotly_hover", (event) => plot.classList.toggle("leads", Boolean(linkOf(event))));
    plot.on("plotly_unhover", () => plot.classList.remove("leads"));
  }
}

async function saveFigure(card) {
  const plot = card.querySelector(".plot");
  const size = { width: plot.clientWidth, height: plot.clientHeight };
  const svg = await Plotly.toImage(plot, { format: "svg", imageDataOnly: true, ...size });
  saveFile(`${card.dataset.figure}.svg`, new Blob([svg], { type: "image/svg+xml" }));
}

function saveFile(name, blob) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
