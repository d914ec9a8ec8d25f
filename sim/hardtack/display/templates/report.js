// The report's only script: figures on pointing, and a sweep's sliders.
// It writes users' text only as textContent.
"use strict";

const tip = document.getElementById("tip");
const mark = document.createElementNS("http://www.w3.org/2000/svg", "rect");
mark.setAttribute("class", "mark");
let shownAt;

function hide() {
  tip.hidden = true;
  mark.remove();
}

for (const svg of document.querySelectorAll("svg[data-tips]")) {
  let tips;
  const point = (event) => {
    tips ??= JSON.parse(svg.dataset.tips).reverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const found = tips.find(([left, top, right, bottom]) => left <= x && x <= right && top <= y && y <= bottom);
    if (!found) return hide();
    const [left, top, right, bottom, text] = found;
    for (const [name, value] of Object.entries({ x: left, y: top, width: right - left, height: bottom - top })) {
      mark.setAttribute(name, value);
    }
    svg.append(mark);
    tip.textContent = text;
    tip.hidden = false;
    shownAt = scrollY;
    const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
    const above = event.clientY - tip.offsetHeight - 16;
    tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, room))}px`;
    tip.style.top = `${above > 0 ? above : event.clientY + 20}px`;
  };
  svg.addEventListener("pointermove", point);
  svg.addEventListener("pointerdown", point);
  // Lifting a finger also fires pointerleave, but its tip should stay.
  svg.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
}
// Scroll events come late, so keep a tip that was shown after the scroll.
addEventListener("scroll", () => scrollY === shownAt || hide());

const section = document.getElementById("cells");
if (section) {
  const dials = JSON.parse(section.querySelector("script").textContent);
  const sliders = [...section.querySelectorAll("input")];
  const show = () => {
    sliders.forEach((slider, n) => {
      const value = dials.sliders[n].values[slider.value];
      slider.parentNode.querySelector("output").textContent = value;
      slider.setAttribute("aria-valuetext", value);
    });
    const place = sliders.map((slider) => slider.value);
    section.querySelectorAll("tbody tr").forEach((row, metric) => {
      row.querySelectorAll("td").forEach((cell, party) => {
        cell.textContent = dials.cells[[...place, party]]?.[metric] ?? "-";
      });
    });
  };
  section.addEventListener("input", show);
  addEventListener("pageshow", show);
  section.hidden = false;
  show();
}
