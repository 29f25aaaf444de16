// Follows the framing of an MQTT connection, since the broker buffers a packet of any size before it shows it.
import { MAX_MQTT_PACKET_BYTES } from "../../limits.ts";

/** Give it the connection's bytes in order. It answers false once a header announces too large a packet. */
export function createSizeCheck(): (bytes: Buffer) => boolean {
  // A packet is a byte of type, its length at seven bits to a byte with the lowest first, and that many bytes.
  let toSkip = 1;
  let length = 0;
  let weight = 1;
  return (bytes) => {
    let at = toSkip;
    while (at < bytes.length) {
      const byte = bytes[at++] as number;
      length += (byte & 0x7f) * weight;
      weight *= 0x80;
      if (length > MAX_MQTT_PACKET_BYTES) return false;
      if (byte & 0x80) continue;
      at += length + 1;
      [length, weight] = [0, 1];
    }
    toSkip = at - bytes.length;
    return true;
  };
}
