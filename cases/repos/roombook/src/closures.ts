import { readFileSync } from "node:fs";
import { forget } from "./agenda.js";
import type { App } from "./app.js";
import { cancel, clashes } from "./bookings.js";
import { endOf } from "./time.js";
import type { Booking } from "./types.js";

export interface Closure {
  ref: string;
  roomId: string;
  reason: string;
  start: string;
  minutes: number;
}

/** Takes rooms out of use for the works that the facilities team has listed. */
export function applyClosures(app: App, closures: Closure[]): void {
  for (const closure of closures) {
    const block: Booking = {
      id: `closure-${closure.ref}`,
      roomId: closure.roomId,
      ownerId: "facilities",
      title: closure.reason,
      start: Date.parse(closure.start),
      duration: closure.minutes,
      status: "confirmed",
      private: false,
    };
    if (endOf(block) < app.now() || app.store.read().bookings.some(({ id }) => id === block.id)) continue;
    for (const other of clashes(app.store.read(), block.roomId, block)) {
      if (other.status === "confirmed" && other.ownerId !== block.ownerId) cancel(app, other.id);
    }
    app.store.update((data) => data.bookings.push(block));
    forget(app, block);
  }
}

export function syncClosures(app: App): void {
  if (app.config.closuresFile) applyClosures(app, JSON.parse(readFileSync(app.config.closuresFile, "utf8")));
}
