// Its version is pinned: 1.6.0 crashes Node 20 on loading.
declare module "fs-native-extensions" {
  /** Takes the operating system's exclusive lock on an open file. False if it is held through another descriptor. */
  export function tryLock(descriptor: number): boolean;
}
