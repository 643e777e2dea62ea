import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import type { App } from "./app.js";
import { clockOf } from "./time.js";
import type { Booking, Data, Notice } from "./types.js";

let messages: Record<string, string> | undefined;

function render(kind: string, values: Record<string, string>): string {
  messages ??= JSON.parse(readFileSync(new URL("../../messages/en.json", import.meta.url), "utf8"));
  return messages![kind].replace(/{(\w+)}/g, (_, name) => values[name]);
}

/** Queues a chat message to the booking's owner. */
export function notify(data: Data, kind: string, booking: Booking): void {
  const owner = data.users.find(({ id }) => id === booking.ownerId);
  const room = data.rooms.find(({ id }) => id === booking.roomId);
  if (!owner || !room) return;
  const text = render(kind, { room: room.name, title: booking.title, time: clockOf(booking.start, room.timeZone) });
  data.outbox.push({ id: randomUUID(), to: owner.email, text });
}

async function post(app: App, notice: Notice): Promise<boolean> {
  const response = await fetch(app.config.chatUrl, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(notice),
    signal: AbortSignal.timeout(5000),
  });
  return response.ok;
}

export async function deliver(app: App): Promise<void> {
  for (const notice of app.store.read().outbox) {
    if (app.config.chatUrl && !(await post(app, notice))) continue;
    app.store.update((data) => {
      data.outbox = data.outbox.filter(({ id }) => id !== notice.id);
    });
  }
}
