// Addresses: #/NAMESPACE?q=SEARCH and #/NAMESPACE/DATASET/TAB?show=QUESTION.

import { isName } from "./names.js";

export function currentRoute() {
  const [path, ...search] = location.hash.replace(/^#\/?/, "").split("?");
  const [namespace, dataset, tab] = path.split("/");
  // These become part of API paths, so a crafted link must not get anything else in.
  const isValid = [namespace, dataset].every((name) => !name || isName(name));
  return { ...(isValid && { namespace, dataset, tab }), query: new URLSearchParams(search.join("?")) };
}

export function href(parts, query) {
  return `#/${parts.join("/")}${query ? `?${new URLSearchParams(query)}` : ""}`;
}

export function go(parts) {
  location.hash = href(parts);
}
