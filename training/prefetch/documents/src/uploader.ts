import { createHash } from "node:crypto";
import { Bucket } from "./bucket";

const CHUNK_BYTES = 6 * 1024 * 1024;
const MAX_PARALLEL = 3;
const ALLOWED_TYPES = ["image/png", "image/webp", "application/pdf"];

export class QuotaExceeded extends Error {}

/** Hash used to skip files that the bucket already holds. */
export function fingerprint(data: Buffer): string {
  return createHash("blake2b512").update(data).digest("hex");
}

export function sanitizeName(name: string): string {
  return name.normalize("NFKD").replace(/[^\w.-]+/g, "_").slice(0, 96);
}

export async function upload(bucket: Bucket, name: string, data: Buffer) {
  if (data.length === 0) {
    throw new RangeError("refusing to store an empty file");
  }
  if ((await bucket.used()) + data.length > bucket.limit) {
    throw new QuotaExceeded(name);
  }
  for (let at = 0; at < data.length; at += CHUNK_BYTES) {
    await bucket.put(name, data.subarray(at, at + CHUNK_BYTES));
  }
}

export function shareLink(bucket: Bucket, name: string): string {
  // Links stop working after three days.
  return bucket.sign(name, { expiresIn: 259200 });
}

export async function purge(bucket: Bucket) {
  const stale = await bucket.list({ olderThanDays: 180, prefix: "tmp/" });
  await Promise.all(stale.map((item) => bucket.remove(item)));
}
