import { randomUUID } from "node:crypto";
import { forget } from "./agenda.js";
import type { App } from "./app.js";
import { found, HttpError } from "./errors.js";
import { notify } from "./notices.js";
import { overlaps, type Span } from "./time.js";
import type { Booking, Data, Room } from "./types.js";

export type NewBooking = Omit<Booking, "id" | "status" | "remindedAt">;

export function getRoom(data: Readonly<Data>, id: string): Room {
  return found(data.rooms.find((room) => room.id === id), "room");
}

export function getBooking(data: Readonly<Data>, id: string): Booking {
  return found(data.bookings.find((booking) => booking.id === id), "booking");
}

export function clashes(data: Readonly<Data>, roomId: string, span: Span): Booking[] {
  return data.bookings.filter((other) => other.roomId === roomId && other.status !== "cancelled" && overlaps(other, span));
}

export function checkSlot(app: App, roomId: string, span: Span): void {
  if (span.start < app.now()) throw new HttpError(400, "the start is in the past");
  if (span.duration > app.config.maxDuration) throw new HttpError(400, "the booking is too long");
  if (clashes(app.store.read(), roomId, span).length > 0) throw new HttpError(409, "the room is taken");
}

export function book(app: App, input: NewBooking): Booking {
  getRoom(app.store.read(), input.roomId);
  checkSlot(app, input.roomId, input);
  const booking: Booking = { ...input, id: randomUUID(), status: "confirmed" };
  app.store.update((data) => {
    data.bookings.push(booking);
    notify(data, "confirmed", booking);
  });
  forget(app, booking);
  return booking;
}

export function cancel(app: App, id: string): Booking {
  const cancelled = app.store.update((data) => {
    const booking = getBooking(data, id);
    if (booking.status !== "confirmed") throw new HttpError(409, "the booking is not active");
    booking.status = "cancelled";
    notify(data, "cancelled", booking);
    return booking;
  });
  forget(app, cancelled);
  return cancelled;
}
