import { createServer, type IncomingMessage, type Server } from "node:http";
import type { App } from "./app.js";
import { authenticate } from "./auth.js";
import { HttpError } from "./errors.js";
import { routes } from "./routes.js";

const MAX_BODY = 64 * 1024;

async function readBody(request: IncomingMessage): Promise<Record<string, unknown>> {
  if (request.method !== "POST" && request.method !== "PUT") return {};
  let text = "";
  for await (const chunk of request.setEncoding("utf8")) {
    text += chunk;
    if (text.length > MAX_BODY) throw new HttpError(413, "the body is too large");
  }
  try {
    return { ...JSON.parse(text || "{}") };
  } catch {
    throw new HttpError(400, "the body must be JSON");
  }
}

export function dispatch(app: App, method: string, target: string, token: string | undefined, body = {}): unknown {
  const user = authenticate(app, method, token);
  const url = new URL(target, "http://localhost");
  for (const route of routes) {
    const match = new RegExp(`^${route.path.replace(":id", "([^/]+)")}$`).exec(url.pathname);
    if (match && route.method === method) {
      return route.handle({ app, user, id: match[1] ?? "", query: url.searchParams, body });
    }
  }
  throw new HttpError(404, "no such route");
}

export function serve(app: App): Server {
  return createServer(async (request, response) => {
    let status = 200;
    let payload: unknown;
    try {
      const body = await readBody(request);
      payload = dispatch(app, request.method ?? "GET", request.url ?? "/", request.headers.authorization, body);
    } catch (error) {
      if (!(error instanceof HttpError)) console.error(error);
      status = error instanceof HttpError ? error.status : 500;
      payload = { error: error instanceof HttpError ? error.message : "internal error" };
    }
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(payload));
  });
}
