import { expect, test } from "vitest";
import { call, result, user } from "../../../../test/support/claude.js";
import { storeOf } from "../../../../test/support/store.js";
import { fittingScale, stripsOf } from "./timeline.js";

const START = Date.UTC(2026, 0, 1);
const at = (seconds) => ({ timestamp: new Date(START + seconds * 1000).toISOString() });
const ran = (id, from, to) => [call(id, "Bash", {}, at(from)), result(id, "", at(to))];
const turnsOf = async (...calls) => (await storeOf([user("Go"), ...calls.flat()])).turns;
const stripsFor = async (...calls) => stripsOf((await turnsOf(...calls))[0], 100_000);

test("calls that overlap take different lanes, also when they have no length, and a free lane is used again", async () => {
  const [strip] = await stripsFor(ran("a", 0, 9), ran("b", 1, 2), ran("c", 2, 2), ran("d", 2, 2), call("untimed"));
  expect(strip.bars.map(({ call, lane }) => `${call.id}${lane}`)).toEqual(["a0", "b1", "c1", "d2"]);
  expect(strip).toMatchObject({ lanes: 3, start: START });
});

test("a turn of many calls has several strips, and one without calls has none", async () => {
  const strips = await stripsFor(...Array.from({ length: 81 }, (_, n) => ran(`c${n}`, n, n + 1)));
  expect(strips.map(({ bars, start }) => [bars.length, start - START])).toEqual([
    [80, 0],
    [1, 80_000],
  ]);
  expect(await stripsFor()).toEqual([]);
});

test("a call that starts late and does not fit starts the next strip, and one that starts early runs past the edge", async () => {
  const strips = await stripsFor(
    ran("a", 0, 1),
    ran("long", 10, 500),
    ran("fits", 90, 99),
    ran("late", 95, 120),
    ran("b", 900, 901),
  );
  expect(strips.map(({ bars }) => bars.map(({ call }) => call.id).join())).toEqual(["a,long,fits", "late", "b"]);
});

test("the scale fits the usual turn, not the longest", async () => {
  const turns = await turnsOf(ran("a", 0, 20), user("Next"), ran("b", 30, 55), user("Last"), ran("c", 60, 9000));
  expect(fittingScale(turns)).toBe(30_000);
});
