// Draws one window at a time, so the browser holds only that window's circles.
function showWindows(map, run) {
  const micro = L.layerGroup().addTo(map);
  const macro = L.layerGroup().addTo(map);
  L.control.layers(null, { "Micro-clusters": micro, Clusters: macro }).addTo(map);

  const panel = L.DomUtil.create("div", "leaflet-bar");
  panel.style.cssText = "background:white; padding:8px; width:min(70vw,560px); font-size:13px";
  const play = L.DomUtil.create("button", "", panel);
  const slider = L.DomUtil.create("input", "", panel);
  const caption = L.DomUtil.create("div", "", panel);
  Object.assign(slider, { type: "range", min: 0, max: run.captions.length - 1, value: 0 });
  slider.ariaLabel = "Time window";
  slider.style.cssText = "width:calc(100% - 80px); margin-left:10px; vertical-align:middle";
  L.DomEvent.disableClickPropagation(panel);
  Object.assign(L.control({ position: "bottomright" }), { onAdd: () => panel }).addTo(map);

  function circle([lat, lon, metres, id], style) {
    const color = run.palette.at(id < 0 ? -1 : id % (run.palette.length - 1));
    // A floor in pixels keeps small circles visible from afar.
    const metresPerPixel = (156543 * Math.cos((lat / 1e5) * (Math.PI / 180))) / 2 ** map.getZoom();
    const radius = Math.max(metres, 2 * metresPerPixel);
    return L.circle([lat / 1e5, lon / 1e5], { radius, color, ...style });
  }

  function tooltip([, , , id, fixes, vehicles, speed]) {
    const text = document.createElement("span");
    const pace = speed === null ? "speed unknown" : `${speed} km/h`;
    text.textContent = `Cluster ${id}: ${fixes} fixes, ${vehicles} vehicles, ${pace}`;
    return text;
  }

  function tally(name, layer, at) {
    const [shown, total] = [layer.circles[at].length, layer.totals[at]];
    return shown < total ? `${name}: heaviest ${shown} of ${total}` : `${name}: ${total}`;
  }

  function draw() {
    const at = slider.valueAsNumber;
    micro.clearLayers();
    macro.clearLayers();
    for (const row of run.micro_clusters.circles[at])
      circle(row, { stroke: false, fillOpacity: 0.7, interactive: false }).addTo(micro);
    for (const row of run.clusters.circles[at])
      circle(row, { weight: 2, fillOpacity: 0.08 }).bindTooltip(() => tooltip(row)).addTo(macro);
    caption.textContent = [
      run.captions[at],
      tally("clusters", run.clusters, at),
      tally("micro-clusters", run.micro_clusters, at),
    ].join(", ");
  }

  function advance() {
    slider.value = (slider.valueAsNumber + 1) % run.captions.length;
    draw();
  }

  let timer = null;
  play.textContent = "Play";
  play.onclick = () => {
    timer = timer ? clearInterval(timer) : setInterval(advance, 300);
    play.textContent = timer ? "Pause" : "Play";
  };
  slider.oninput = draw;
  map.on("zoomend", draw);
  draw();
}
