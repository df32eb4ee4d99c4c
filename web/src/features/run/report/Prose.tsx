import { createElement, type ReactNode, useMemo } from "react";
import styles from "./Prose.module.css";

const kept = new Set("p em strong del code pre blockquote ul ol li table thead tbody tr th td br hr".split(" "));
const deepest = 40;

type Policy = { createHTML: (html: string) => string };
declare const trustedTypes: { createPolicy: (name: string, rules: Policy) => Policy } | undefined;

/** The one exception to the page's ban on parsing HTML. What DOMParser makes runs and loads nothing. */
const asItIs: Policy = { createHTML: (html) => html };
const inert = typeof trustedTypes === "undefined" ? asItIs : trustedTypes.createPolicy("inert", asItIs);

/** Rebuilds the server's rendering from a list of plain elements, so that nothing else can get into the page. */
function rebuild(node: Node, key: number, depth: number): ReactNode {
  if (!(node instanceof Element) || depth > deepest) return node.textContent;
  const children = [...node.childNodes]
    .filter((child) => child instanceof Element || !node.matches("table, thead, tbody, tr"))
    .map((child, index) => rebuild(child, index, depth + 1));
  const heading = /^h([1-6])$/.exec(node.localName);
  // The page has the first two levels.
  if (heading) return createElement(`h${Math.min(6, Number(heading[1]) + 2)}`, { key }, children);
  if (!kept.has(node.localName)) return node.textContent;
  const start = node instanceof HTMLOListElement ? node.start : undefined;
  return createElement(node.localName, { key, start }, children.length > 0 ? children : undefined);
}

export function Prose({ html }: { html: string }) {
  const content = useMemo(() => {
    const { body } = new DOMParser().parseFromString(inert.createHTML(html), "text/html");
    return [...body.childNodes].map((node, index) => rebuild(node, index, 0));
  }, [html]);
  return <div className={styles.prose}>{content}</div>;
}
