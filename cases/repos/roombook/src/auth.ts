import { createHash } from "node:crypto";
import type { App } from "./app.js";
import { HttpError } from "./errors.js";
import type { Booking, User } from "./types.js";

export function hashToken(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

export function authenticate(app: App, method: string, header = ""): User {
  const hash = hashToken(header.replace(/^Bearer /, ""));
  const user = app.store.read().users.find((candidate) => candidate.tokenHash === hash);
  if (!user) throw new HttpError(401, "unknown token");
  if (user.role === "panel" && method !== "GET") throw new HttpError(403, "not allowed");
  return user;
}

export function requireAdmin(user: User): void {
  if (user.role !== "admin") throw new HttpError(403, "admins only");
}

export function canManage(user: User, booking: Booking): boolean {
  return user.role === "admin" || user.id === booking.ownerId;
}
