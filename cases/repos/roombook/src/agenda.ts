import type { App } from "./app.js";
import { canManage } from "./auth.js";
import { dayOf, endOf } from "./time.js";
import type { Booking, Room, User } from "./types.js";

/** The bookings that start in a room on one day. Every door panel polls this. */
export function agenda(app: App, room: Room, day: string): Booking[] {
  const key = `${room.id}/${day}`;
  let bookings = app.agendas.get(key);
  if (!bookings) {
    bookings = app.store
      .read()
      .bookings.filter((booking) => booking.roomId === room.id && booking.status === "confirmed")
      .filter((booking) => dayOf(booking.start, room.timeZone) === day)
      .sort((a, b) => a.start - b.start);
    app.agendas.set(key, bookings);
  }
  return bookings;
}

export function forget(app: App, booking: Booking): void {
  const room = app.store.read().rooms.find(({ id }) => id === booking.roomId);
  if (room) app.agendas.delete(`${room.id}/${dayOf(booking.start, room.timeZone)}`);
}

export function present(booking: Booking, viewer: User) {
  const hidden = booking.private && !canManage(viewer, booking);
  return {
    id: booking.id,
    roomId: booking.roomId,
    title: hidden ? "Private" : booking.title,
    ownerId: hidden ? null : booking.ownerId,
    start: new Date(booking.start).toISOString(),
    end: new Date(endOf(booking)).toISOString(),
    status: booking.status,
  };
}
