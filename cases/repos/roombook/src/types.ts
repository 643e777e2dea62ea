export type Role = "member" | "admin" | "panel";

export interface User {
  id: string;
  email: string;
  role: Role;
  tokenHash: string;
}

export interface Room {
  id: string;
  name: string;
  seats: number;
  timeZone: string;
}

export interface Booking {
  id: string;
  roomId: string;
  ownerId: string;
  title: string;
  start: number;
  duration: number;
  status: "confirmed" | "cancelled";
  private: boolean;
  remindedAt?: number;
}

export interface Notice {
  id: string;
  to: string;
  text: string;
}

export interface Data {
  version: number;
  users: User[];
  rooms: Room[];
  bookings: Booking[];
  outbox: Notice[];
}
