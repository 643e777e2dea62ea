import assert from "node:assert/strict";
import { test } from "node:test";
import { setup } from "./support.js";

test("a room cannot be booked twice", () => {
  const { reserve } = setup();
  reserve();
  assert.throws(() => reserve({ start: "2026-03-02T10:30:00Z" }), { status: 409 });
  assert.equal(reserve({ start: "2026-03-02T11:00:00Z" }).status, "confirmed");
});

test("only the owner or an admin cancels", () => {
  const { call, reserve } = setup();
  const { id } = reserve();
  assert.throws(() => call("other", "DELETE", `/bookings/${id}`), { status: 403 });
  assert.equal(call("admin", "DELETE", `/bookings/${id}`).status, "cancelled");
  assert.deepEqual(call("panel", "GET", "/rooms/oak/agenda"), []);
});

test("a private booking hides its title", () => {
  const { call, reserve } = setup();
  reserve({ private: true });
  assert.equal(call("other", "GET", "/rooms/oak/agenda")[0].title, "Private");
  assert.equal(call("owner", "GET", "/rooms/oak/agenda")[0].title, "Planning");
});

test("an agenda follows the room's own day", () => {
  const { call, reserve } = setup();
  reserve({ roomId: "fuji", start: "2026-03-02T23:30:00Z" });
  assert.equal(call("panel", "GET", "/rooms/fuji/agenda?day=2026-03-03").length, 1);
});
