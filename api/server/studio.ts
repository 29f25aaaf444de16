// Serves the studio's built files.
import type { IncomingMessage, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import sirv from "sirv";

const VIEWS = ["/", "/status", "/stream", "/why", "/edit"];

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  ...["base-uri", "form-action", "frame-ancestors"].map((directive) => `${directive} 'none'`),
  "require-trusted-types-for 'script'",
].join("; ");

/** Gives a function that tells whether the request was for the studio, and so has been answered. */
export function createStudio(): (request: IncomingMessage, response: ServerResponse) => boolean {
  const serveFile = sirv(dirname(createRequire(import.meta.url).resolve("#studio")), {
    single: true,
    etag: true,
    setHeaders(response, path) {
      // An asset's name holds a hash of its contents.
      response.setHeader("cache-control", path.startsWith("/assets/") ? "max-age=31536000, immutable" : "no-cache");
      response.setHeader("content-security-policy", POLICY).setHeader("referrer-policy", "no-referrer");
    },
  });
  return (request, response) => {
    const [path = ""] = (request.url ?? "").split("?", 1);
    const isRead = request.method === "GET" || request.method === "HEAD";
    if (!isRead || !(VIEWS.includes(path) || path.startsWith("/assets/"))) return false;
    serveFile(request, response);
    return true;
  };
}
