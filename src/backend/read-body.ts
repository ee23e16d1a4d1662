/** The whole of an HTTP body. `tooLarge` is thrown as soon as it passes `mostBytes`, so that no sender can fill the memory. */
export async function readBody(
  body: AsyncIterable<Uint8Array> | null,
  mostBytes: number,
  tooLarge: () => Error,
): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > mostBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
