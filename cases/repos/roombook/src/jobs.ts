import type { App } from "./app.js";
import { syncClosures } from "./closures.js";
import { deliver, notify } from "./notices.js";
import { every } from "./scheduler.js";
import { DAY, endOf, MINUTE } from "./time.js";

export function remind(app: App): void {
  const now = app.now();
  app.store.update((data) => {
    for (const booking of data.bookings) {
      const soon = booking.start > now && booking.start - now <= app.config.remindBefore * MINUTE;
      if (soon && booking.status === "confirmed" && booking.remindedAt === undefined) {
        notify(data, "reminder", booking);
        booking.remindedAt = now;
      }
    }
  });
}

export function compact(app: App): void {
  const cutoff = app.now() - app.config.keepDays * DAY;
  app.store.update((data) => {
    data.bookings = data.bookings.filter((booking) => endOf(booking) >= cutoff);
  });
  app.agendas.clear();
}

export function startJobs(app: App): void {
  every(10, "deliver", () => deliver(app));
  every(60, "remind", () => remind(app));
  every(900, "closures", () => syncClosures(app));
  every(86_400, "compact", () => compact(app));
}
