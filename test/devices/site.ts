import { freshServer } from "../support/server.ts";

export const T0 = Date.parse("2025-06-01T00:00:00Z");
export const HOUR = 3_600_000;

export async function freshSite(options = {}) {
  const server = await freshServer(options);
  await server.ddl(`
    CREATE TABLE sensor (
      celsius DOUBLE, isOpen BOOLEAN, label STRING, pulses LONG, extra JSON,
      daily DOUBLE INTERVAL BASE_CYCLE 'day',
      fahrenheit DOUBLE DERIVED AS 'c * 1.8 + 32' DEPENDS ON (c FROM celsius)
    );
    CREATE TABLE pump (celsius DOUBLE);`);
  const refused = async (source: string) => {
    const { refusedMessages } = await server.call<{ refusedMessages: { source: string }[] }>(
      "{ refusedMessages { source code message count from to } }",
    );
    return refusedMessages.filter((notice) => notice.source === source);
  };
  return { ...server, refused };
}
