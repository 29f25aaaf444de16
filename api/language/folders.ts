import { MAX_FOLDER_LENGTH } from "../limits.ts";

export const ROOT_FOLDER = "/";

export const FOLDER_RULE = `write a path from the root, such as '/north/leeds', of at most ${MAX_FOLDER_LENGTH} characters and with no empty part`;

/** The path as it is stored, without a closing slash; null if it is no folder. */
export function storedFolder(path: string): string | null {
  if (path === ROOT_FOLDER) return path;
  return path.length <= MAX_FOLDER_LENGTH && /^(\/[^/\0\p{Cs}]+)+\/?$/u.test(path) ? path.replace(/\/$/, "") : null;
}
