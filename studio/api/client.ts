// Every request of the studio goes through here, to the public API.
import type { TypedDocumentNode } from "@graphql-typed-document-node/core";
import { keepPreviousData, QueryClient, useQuery } from "@tanstack/react-query";
import { getOperationAST } from "graphql";
import { ClientError, GraphQLClient } from "graphql-request";
import { askForKey, credentials } from "../session/session.ts";

export const ENDPOINT = new URL("/graphql", location.href).href;

const client = new GraphQLClient(ENDPOINT);

export const queries = new QueryClient({
  // The browser's idea of being offline says nothing about a server on this machine.
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

/** The server's own words, with its code and, for DDL, the place. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly details: { code?: string; line?: number; column?: number } = {},
  ) {
    super(message);
  }
}

export async function callWith<Data, Variables extends object>(
  requestHeaders: Record<string, string>,
  document: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
  signal?: AbortSignal,
): Promise<Data> {
  try {
    return await client.request<Data>({
      document: document as TypedDocumentNode<Data>,
      variables,
      signal,
      requestHeaders,
    });
  } catch (error) {
    const [first] = (error instanceof ClientError && error.response.errors) || [];
    throw first ? new ApiError(first.message, first.extensions) : new ApiError("The server cannot be reached.");
  }
}

export function call<Data, Variables extends object>(
  document: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
  signal?: AbortSignal,
): Promise<Data> {
  return callWith(credentials, document, variables, signal).catch((error: ApiError) => {
    if (error.details.code === "UNAUTHENTICATED") askForKey(error.message);
    throw error;
  });
}

export interface ReadOptions {
  enabled?: boolean;
  /** Shows the last answer while one for other variables loads. */
  keepsPrevious?: boolean;
  /** For what no event announces. */
  everyMs?: number;
}

export function useRead<Data, Variables extends object>(
  document: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
  { enabled, keepsPrevious, everyMs }: ReadOptions = {},
) {
  return useQuery({
    queryKey: keyOf(document, variables),
    queryFn: ({ signal }) => call(document, variables, signal),
    enabled,
    placeholderData: keepsPrevious ? keepPreviousData : undefined,
    refetchInterval: everyMs,
  });
}

export function keyOf<Data, Variables>(document: TypedDocumentNode<Data, Variables>, variables: Variables): unknown[] {
  return [getOperationAST(document)?.name?.value, variables];
}

/** Reads again all that is on the screen. */
export const refresh = (): Promise<void> => queries.invalidateQueries();
