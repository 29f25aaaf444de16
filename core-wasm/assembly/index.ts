// Kernels take pointers and lengths and allocate nothing. The host hands out everything past this address.
export function firstFreeByte(): usize {
  return __heap_base;
}
