import { createHeadrace, type HeadraceOptions } from "./headrace.ts";
import { listen, type RunningServer } from "./listen.ts";

export interface ServerOptions extends HeadraceOptions {
  /** 0 takes any free port. */
  port: number;
}

export interface StartedServer extends RunningServer {
  mqttUrl: string | null;
}

/** Headrace on an HTTP server of its own. Closing it closes both. */
export async function startServer(options: ServerOptions): Promise<StartedServer> {
  const headrace = await createHeadrace(options);
  const server = await listen(headrace.handler, options.port, headrace.upgrade, options.host).catch(async (error) => {
    await headrace.close();
    throw error;
  });
  return {
    url: server.url,
    mqttUrl: headrace.mqttUrl,
    async close() {
      await Promise.all([server.close(), headrace.close()]);
    },
  };
}
