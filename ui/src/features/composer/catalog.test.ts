import { beforeEach, expect, test, vi } from "vitest";
import { call } from "../../api";
import { Failure } from "../../api/failure";
import { currentCatalog, loadCatalog } from "./catalog";

vi.mock("../../api", () => ({ call: vi.fn() }));

const placeOf = (asks, worktreeId, ...abilities) => ({ agent: { asks, abilities }, worktreeId });

beforeEach(() => {
  vi.useFakeTimers();
  call.mockReset().mockResolvedValue({ models: [], commands: [], modes: [] });
});

test("an agent is started once for each place", async () => {
  for (const place of [placeOf("a", "1"), placeOf("a", "2"), placeOf("b", "1")]) {
    loadCatalog(place);
    await currentCatalog(place);
    vi.advanceTimersByTime(60_000);
    loadCatalog(place);
    await currentCatalog(place);
  }
  expect(call).toHaveBeenCalledTimes(3);
});

test("commands that are files are asked for again after a pause", async () => {
  const place = placeOf("c", "1", "custom_commands");
  await Promise.all([currentCatalog(place), currentCatalog(place)]);
  vi.advanceTimersByTime(60_000);
  await currentCatalog(place);
  expect(call).toHaveBeenCalledTimes(2);
});

test("a failure is asked again by a picker, but not by each key", async () => {
  const place = placeOf("d", "1");
  call.mockRejectedValue(new Failure({ message: "Signed out" }));
  for (const _ of "abc") await expect(currentCatalog(place)).rejects.toThrow("Signed out");
  expect(call).toHaveBeenCalledTimes(1);
  loadCatalog(place);
  expect(call).toHaveBeenCalledTimes(2);
});
