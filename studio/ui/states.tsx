// What any view shows while it loads, when it is empty, and when it fails.
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

export const Loading = () => (
  <p role="status" className="loading">
    Loading…
  </p>
);

export const Empty = ({ children }: { children: ReactNode }) => <div className="empty">{children}</div>;

export function Failure({ error, retry }: { error: Error; retry?: () => unknown }) {
  return (
    <div role="alert" className="callout bad">
      <p>{error.message}</p>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

interface LoadedProps<Data> {
  query: Pick<UseQueryResult<Data>, "data" | "error"> & { refetch(): unknown };
  children(data: Data): ReactNode;
}

/** If a later read fails, what was read stays beneath the error. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: LoadedProps<Data>) {
  return (
    <>
      {error && <Failure error={error} retry={() => refetch()} />}
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}
