import assert from "node:assert/strict";
import { test } from "node:test";
import { applyClosures } from "../src/closures.js";
import { remind } from "../src/jobs.js";
import { setup } from "./support.js";

test("the owner is reminded once", () => {
  const { app, clock, reserve } = setup();
  reserve();
  clock.now = Date.parse("2026-03-02T09:50:00Z");
  remind(app);
  remind(app);
  assert.equal(app.store.read().outbox.filter(({ text }) => text.includes("starts at 10:00")).length, 1);
});

test("a closure displaces bookings and holds the room", () => {
  const { app, call, reserve } = setup();
  const { id } = reserve();
  applyClosures(app, [{ ref: "w1", roomId: "oak", reason: "Painting", start: "2026-03-02T09:00:00Z", minutes: 600 }]);
  assert.equal(call("owner", "GET", `/bookings/${id}`).status, "cancelled");
  assert.throws(() => reserve(), { status: 409 });
});
