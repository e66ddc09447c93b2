// The pixels of an image on the page, as the server takes them.

const LONGEST_SIDE = 2_400;
/** Base64, well within the gateway's limit on a request. */
const MOST_CHARACTERS = 1_800_000;

/** Null if the page may not read it, as with most images from another site. */
export function readImage(source: string): string | null {
  const image = [...document.images].find(({ currentSrc, src }) => currentSrc === source || src === source);
  if (!image?.naturalWidth) return null;
  for (let scale = Math.min(1, LONGEST_SIDE / Math.max(image.naturalWidth, image.naturalHeight)); ; scale *= 0.7) {
    const size = { width: Math.ceil(image.naturalWidth * scale), height: Math.ceil(image.naturalHeight * scale) };
    const canvas = Object.assign(document.createElement("canvas"), size);
    canvas.getContext("2d")?.drawImage(image, 0, 0, size.width, size.height);
    try {
      const [, base64 = ""] = canvas.toDataURL("image/webp", 0.95).split(",");
      if (base64.length <= MOST_CHARACTERS) return base64 || null;
    } catch {
      return null;
    }
  }
}
