// Builds elements. A string is only ever added as text, so nothing from outside becomes markup.

export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(properties)) element[name] = value;
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** A link if the address is on the web. Any other, such as javascript:, is left as words. */
export function outsideLink(url, text) {
  if (!/^https?:\/\//i.test(url ?? "")) return h("span", text);
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, text);
}

export function field(label, control, width = "wide") {
  return h(`label.${width}`, label, control);
}

export function choice(options, value, properties = {}) {
  const select = h("select", properties, options.map((option) => h("option", option)));
  select.value = value;
  return select;
}

export function tabs(label, options, current, hrefOf) {
  const link = ([key, name]) => h("a", { href: hrefOf(key), ariaCurrent: key === current ? "page" : null }, name);
  return h("nav", { ariaLabel: label }, Object.entries(options).map(link));
}

/** Runs an action, and tells in the output of what it returned or why it failed. */
export async function attempt(output, action) {
  output.className = "faint";
  fill(output, "Working…");
  try {
    fill(output, await action());
  } catch (error) {
    output.className = "problem";
    fill(output, error.message);
  }
}

export function form(controls, verb, action) {
  const button = h("button.primary", verb);
  const output = h("output");
  const onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    await attempt(output, action);
    button.disabled = false;
  };
  return h("form", { onsubmit }, controls, button, output);
}

export function cards(items, whenEmpty) {
  return items.length ? h("ul.cards", items) : h("p.faint", whenEmpty);
}

export function dotted(...parts) {
  const shown = parts.filter(Boolean);
  return shown.length > 0 && h("p.faint", shown.flatMap((part, place) => [place > 0 && " · ", part]));
}

export const day = (time) => time && new Date(time).toLocaleDateString([], { dateStyle: "medium", timeZone: "UTC" });
export const moment = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
export const hostOf = (url) => URL.parse(url ?? "")?.hostname.replace(/^www\./, "");
