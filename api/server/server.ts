import { createHeadrace, type HeadraceOptions } from "./headrace.ts";
import { listen, type RunningServer } from "./listen.ts";
import { createLog } from "./log.ts";

export interface ServerOptions extends HeadraceOptions {
  /** 0 takes any free port. */
  port: number;
}

export interface StartedServer extends RunningServer {
  mqttUrl: string | null;
}

/** Headrace on an HTTP server of its own. Closing it closes both. */
export async function startServer(options: ServerOptions): Promise<StartedServer> {
  const log = options.log ?? createLog();
  const headrace = await createHeadrace({ ...options, log });
  const server = await listen(headrace.handler, options.port, headrace.upgrade, options.host).catch(async (error) => {
    await headrace.close();
    throw error;
  });
  const database = "url" in options.storage ? "postgres" : "embedded";
  log.info({ url: server.url, mqttUrl: headrace.mqttUrl, database }, "started");
  return {
    url: server.url,
    mqttUrl: headrace.mqttUrl,
    async close() {
      log.info("stopping");
      await Promise.all([server.close(), headrace.close()]);
      log.info("stopped");
    },
  };
}
