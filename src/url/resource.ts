const STATIC_EXTENSIONS = new Set(
  (
    'css js mjs map png jpg jpeg gif webp avif svg ico bmp woff woff2 ttf otf eot ' +
    'mp3 mp4 m4a ogg wav webm mov wasm webmanifest swf'
  ).split(' '),
);

const LONGEST_EXTENSION = 12;
const EXTENSION = new RegExp(`[^/]\\.([a-z\\d]{1,${LONGEST_EXTENSION}})$`, 'i');

/** The file extension of a decoded path, in lower case and without its dot. */
export function extensionOf(path: string): string | undefined {
  return path.includes('.') ? EXTENSION.exec(path.slice(-LONGEST_EXTENSION - 2))?.[1].toLowerCase() : undefined;
}

export function isStaticExtension(extension: string | undefined): boolean {
  return extension !== undefined && STATIC_EXTENSIONS.has(extension);
}

/** Whether a path names a file that pages load: a style, script, image, font, sound or film. */
export function isStaticFile(path: string): boolean {
  return isStaticExtension(extensionOf(path));
}
