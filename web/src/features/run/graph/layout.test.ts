import { expect, test } from "vitest";
import type { ReplayGraph } from "@/api/schema";
import { heights, layOut } from "./layout";

const graph = {
  hypotheses: [
    {
      id: "a",
      revisions: [
        { event: 2, status: "open" },
        { event: 8, status: "rejected" },
      ],
    },
    { id: "b", revisions: [{ event: 6, status: "supported" }] },
  ],
  evidence: [
    { id: "loose", versions: [{ event: 3 }] },
    {
      id: "moved",
      versions: [
        { event: 4, supports: ["a"] },
        { event: 7, supports: ["b"], refutes: ["a", "unknown"] },
      ],
    },
  ],
} as unknown as ReplayGraph;

const edgesAt = (through: number) =>
  layOut(graph, through).edges.map(
    ({ evidence, refutes, hypothesis }) => `${evidence} ${refutes ? "-" : "+"}${hypothesis}`,
  );

test("the graph is shown as it stood", () => {
  expect(layOut(graph, 1)).toEqual({ hypotheses: [], evidence: [], edges: [], height: 0 });
  expect(layOut(graph, 5).hypotheses.map(({ id, now }) => [id, now.status])).toEqual([["a", "open"]]);
  expect(edgesAt(5)).toEqual(["moved +a"]);
  expect(edgesAt(9)).toEqual(["moved +b", "moved -a"]);
});

test("evidence stands level with its hypothesis, and loose evidence last", () => {
  const { edges, evidence, height } = layOut(graph, 9);
  expect(edges[0]?.from).toBe(edges[0]?.to);
  expect(evidence.at(-1)).toMatchObject({ id: "loose", y: height - heights.evidence });
});
