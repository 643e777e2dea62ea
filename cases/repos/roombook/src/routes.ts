import { randomBytes, randomUUID } from "node:crypto";
import { agenda, present } from "./agenda.js";
import type { App } from "./app.js";
import { canManage, hashToken, requireAdmin } from "./auth.js";
import { book, cancel, getBooking, getRoom } from "./bookings.js";
import { HttpError } from "./errors.js";
import { dayOf } from "./time.js";
import type { User } from "./types.js";

export interface Call {
  app: App;
  user: User;
  id: string;
  query: URLSearchParams;
  body: Record<string, unknown>;
}

interface Route {
  method: string;
  path: string;
  handle: (call: Call) => unknown;
}

function text(value: unknown, name: string): string {
  if (typeof value !== "string" || !value.trim()) throw new HttpError(400, `${name} must be text`);
  return value.trim();
}

function count(value: unknown, name: string): number {
  if (!Number.isInteger(value) || (value as number) < 1) throw new HttpError(400, `${name} must be a positive integer`);
  return value as number;
}

function instant(value: unknown, name: string): number {
  const parsed = Date.parse(text(value, name));
  if (Number.isNaN(parsed)) throw new HttpError(400, `${name} must be an ISO time`);
  return parsed;
}

function addUser({ app, user, body }: Call) {
  requireAdmin(user);
  const role = body.role;
  if (role !== "member" && role !== "admin" && role !== "panel") throw new HttpError(400, "unknown role");
  const token = randomBytes(24).toString("base64url");
  const added: User = { id: randomUUID(), email: text(body.email, "email"), role, tokenHash: hashToken(token) };
  app.store.update((data) => data.users.push(added));
  return { id: added.id, token };
}

function addRoom({ app, user, body }: Call) {
  requireAdmin(user);
  const timeZone = text(body.timeZone, "timeZone");
  if (!Intl.supportedValuesOf("timeZone").includes(timeZone)) throw new HttpError(400, "unknown time zone");
  const room = { id: randomUUID(), name: text(body.name, "name"), seats: count(body.seats, "seats"), timeZone };
  app.store.update((data) => data.rooms.push(room));
  return room;
}

function listRooms({ app }: Call) {
  return app.store.read().rooms;
}

function showAgenda({ app, user, id, query }: Call) {
  const room = getRoom(app.store.read(), id);
  const day = query.get("day") ?? dayOf(app.now(), room.timeZone);
  return agenda(app, room, day).map((booking) => present(booking, user));
}

function addBooking({ app, user, body }: Call) {
  const booking = book(app, {
    roomId: text(body.roomId, "roomId"),
    ownerId: user.id,
    title: text(body.title, "title"),
    start: instant(body.start, "start"),
    duration: count(body.duration, "duration"),
    private: body.private === true,
  });
  return present(booking, user);
}

function showBooking({ app, user, id }: Call) {
  return present(getBooking(app.store.read(), id), user);
}

function cancelBooking({ app, user, id }: Call) {
  if (!canManage(user, getBooking(app.store.read(), id))) throw new HttpError(403, "not your booking");
  return present(cancel(app, id), user);
}

export const routes: Route[] = [
  { method: "POST", path: "/users", handle: addUser },
  { method: "POST", path: "/rooms", handle: addRoom },
  { method: "GET", path: "/rooms", handle: listRooms },
  { method: "GET", path: "/rooms/:id/agenda", handle: showAgenda },
  { method: "POST", path: "/bookings", handle: addBooking },
  { method: "GET", path: "/bookings/:id", handle: showBooking },
  { method: "DELETE", path: "/bookings/:id", handle: cancelBooking },
];
