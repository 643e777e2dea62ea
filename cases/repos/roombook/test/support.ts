import { createApp } from "../src/app.js";
import { hashToken } from "../src/auth.js";
import { loadConfig } from "../src/config.js";
import { dispatch } from "../src/server.js";
import { Store } from "../src/store.js";

const people = { owner: "member", other: "member", admin: "admin", panel: "panel" } as const;

export function setup(env: Record<string, string> = {}) {
  const clock = { now: Date.parse("2026-03-02T08:00:00Z") };
  const app = createApp(loadConfig(env), new Store(), () => clock.now);
  app.store.update((data) => {
    for (const [id, role] of Object.entries(people)) {
      data.users.push({ id, role, email: `${id}@example.com`, tokenHash: hashToken(id) });
    }
    data.rooms.push({ id: "oak", name: "Oak", seats: 6, timeZone: "Europe/London" });
    data.rooms.push({ id: "fuji", name: "Fuji", seats: 12, timeZone: "Asia/Tokyo" });
  });
  const call = (who: keyof typeof people, method: string, target: string, body = {}): any =>
    dispatch(app, method, target, `Bearer ${who}`, body);
  const reserve = (fields = {}) =>
    call("owner", "POST", "/bookings", {
      roomId: "oak",
      title: "Planning",
      start: "2026-03-02T10:00:00Z",
      duration: 60,
      ...fields,
    });
  return { app, clock, call, reserve };
}
