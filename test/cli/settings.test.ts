import { expect, test } from "vitest";
import { readSettings } from "../../api/settings.ts";

test.each(["s3cret/more==", "12/s3cret", "s3cret?more"])(
  "the password %s is refused without being quoted",
  (password) => {
    expect(() => readSettings({ DATABASE_URL: `postgres://user:${password}@db:5432/headrace` })).toThrow(
      /^The password in DATABASE_URL has a \/ or a \?\. Write them as %2F and %3F\.$/,
    );
  },
);

test.each([
  "postgres://user:s3cret%2Fmore@db/headrace",
  "postgres://user:a@b@db:5432/headrace",
  "postgres://db:5432/headrace?user=me@example",
  "postgresql:///headrace?host=/var/run/postgresql",
])("%s is taken as it is", (url) => {
  expect(readSettings({ DATABASE_URL: url }).databaseUrl).toBe(url);
});
