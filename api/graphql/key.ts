import type { Key } from "../keys/store.ts";
import { builder } from "./builder.ts";

const ScopeType = builder.enumType("Scope", {
  description: "What a key may do.",
  values: {
    READ: { value: "read", description: "Queries and subscriptions." },
    WRITE: {
      value: "write",
      description: "Writing samples, components and reference maps. It does not include `READ`.",
    },
    ADMIN: { value: "admin", description: "Everything, with definitions, deletion and keys." },
  } as const,
});

const KeyType = builder.objectRef<Key>("Key").implement({
  description: "A key to the server, without its secret.",
  fields: (t) => ({
    id: t.exposeString("id", { description: "Names it to `keyRevoke`. It is no secret." }),
    name: t.exposeString("name", { description: "Who or what uses it." }),
    scopes: t.expose("scopes", { type: [ScopeType], description: "What it may do." }),
    createdAt: t.expose("createdAt", { type: "Instant", description: "When it was made." }),
    revokedAt: t.expose("revokedAt", { type: "Instant", nullable: true, description: "Null while it is valid." }),
  }),
});

builder.queryField("currentKey", (t) =>
  t.field({
    type: KeyType,
    nullable: true,
    description: "The key of this request. Null while the server needs none.",
    resolve: (_, __, { caller }) => caller.key(),
  }),
);

builder.queryField("keys", (t) =>
  t.field({
    type: [KeyType],
    description: "All keys, the oldest first, with those that are revoked.",
    resolve: (_, __, { keys }) => keys.list(),
  }),
);

const CreatePayload = builder.objectRef<{ key: Key; secret: string }>("KeyCreatePayload").implement({
  description: "A new key.",
  fields: (t) => ({
    key: t.expose("key", { type: KeyType, description: "As `keys` lists it." }),
    secret: t.exposeString("secret", { description: "What requests send. It is not stored, and never shown again." }),
  }),
});

builder.mutationField("keyCreate", (t) =>
  t.field({
    type: CreatePayload,
    description: "Makes a key. From the first one on, every request needs a key.",
    args: {
      name: t.arg.string({ description: "Who or what will use it." }),
      scopes: t.arg({ type: [ScopeType], description: "One or more." }),
    },
    resolve: (_, { name, scopes }, { keys }) => keys.create(name, scopes),
  }),
);

const RevokePayload = builder.objectRef<{ key: Key }>("KeyRevokePayload").implement({
  description: "What was revoked.",
  fields: (t) => ({ key: t.expose("key", { type: KeyType, description: "As `keys` now lists it." }) }),
});

builder.mutationField("keyRevoke", (t) =>
  t.field({
    type: RevokePayload,
    description: "Revokes a key for good, and ends its open connections on every server.",
    args: { id: t.arg.string({ description: "The key's `id`." }) },
    resolve: async (_, { id }, { keys }) => ({ key: await keys.revoke(id) }),
  }),
);
